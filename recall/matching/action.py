"""What an agent or its user is doing, in the terms that triggers ask about."""

from recall.text.words import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.matching.shell.commands import Script


class Action:
    """A tool call about to run, the result of one, or a prompt. Fields that do not apply stay empty."""

    def __init__(self) -> None:
        self.tool = ""
        """The name of the tool, before it runs."""
        self.command = ""
        self.is_powershell = False
        self.file = ""
        """The project-relative path of the file that the call is on."""
        self.reads = False
        self.writes = False
        self.texts: list[str] = []
        """The fields that show the intent of the call."""
        self.edits: list[tuple[str, str]] = []
        """Old and new text."""
        self.prompt = ""
        self.output = ""
        self.failed = False
        self.regex_deadline = 0.0
        """The processor time after which no more regexes are tried on this action."""
        self._folded: dict[str, str] = {}
        self._script: Script | None = None

    def folded(self, text: str) -> str:
        if text not in self._folded:
            self._folded[text] = fold(text)
        return self._folded[text]

    def script(self, wrappers: list[str]) -> "Script":
        """The commands that `command` runs, parsed on first use."""
        if self._script is None:
            from recall.matching.shell.commands import Script
            from recall.matching.shell.programs import shared_programs

            self._script = Script(self.command, shared_programs(wrappers), self.is_powershell)
        return self._script
