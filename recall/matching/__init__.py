"""Rules, the compiled index and the matcher. They know no host: all that they see of one is an `Action`."""

from recall.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.matching.patches import FileChange
    from recall.matching.shell import Script
    from recall.matching.shell.steps import Step
    from recall.project import Project

_PUNCTUATION = str.maketrans(";&|()`'\"/\\", " " * 10)
_WRITERS = frozenset(("tee", "touch", "cp", "mv", "patch", "apply", "apply_patch"))
_READERS = frozenset(("cat", "head", "tail", "sed", "nl", "less", "bat"))
_WRITING_WORDS = ("rite", "open(", "appendFile")
_HARMLESS_REDIRECTIONS = (">&", ">/dev/", "> /dev/")


class Action:
    """A call about to run, the result of one, a prompt or a final reply. Fields that do not apply stay empty.

    Each file that it touches other than through a file tool is a part: an Action on that file alone.
    """

    tool = ""
    """The name of the tool, before it runs."""
    command = ""
    is_powershell = False
    file = ""
    """The project-relative path of the file that the call is on."""
    path = ""
    """The same file's absolute path, also if it is outside the project."""
    reads = writes = False
    is_new: bool | None = None
    """Whether the call makes the file, where the call itself shows that."""
    ignores_case = False
    prompt = output = reply = ""
    failed = stops = False
    step: "Step | None" = None
    """For a part, the shell command that touches the file."""
    regex_deadline = 0.0
    """The processor time after which no more regexes are tried on this action."""

    def __init__(self, project: "Project | None" = None, cwd: str = "") -> None:
        self.project, self.cwd = project, cwd
        self.texts: list[str] = []
        """The fields that show the intent of the call."""
        self.edits: list[tuple[str, str]] = []
        """Old and new text."""
        self.parts: list[Action] = []
        """The files of a patch, and those that a prompt names. The shell's are found only when a rule asks."""
        self._folded: dict[str, str] = {}
        self._words: set[str] = set()
        self._script: Script | None = None
        self._steps: list[Step] | None = None
        self._shell_parts: dict[bool, list[Action]] = {}

    def folded(self, text: str) -> str:
        if text not in self._folded:
            self._folded[text] = fold(text)
        return self._folded[text]

    def texts_by_channel(self) -> list[tuple[str, list[str]]]:
        """What each table of the index is searched with."""
        fields = [("text", self.texts), ("tool", [self.tool])]
        if self.writes:
            fields.append(("path", [self.file, *self.texts[:1]]))
        if self.reads:
            fields.append(("read", [self.file]))
        if self.prompt or self.output or self.stops:
            fields += [("prompt", [self.prompt]), ("error", [self.output]), ("stop", [self.reply, " "] * self.stops)]
        return fields

    def set_file(self, path: str, edits: list[tuple[str, str]] | None = None) -> bool:
        """Make it a read of the file, or with `edits` a write. False for a write to a rule file: it fires nothing."""
        from recall.project import paths

        if path and self.project:
            if edits is not None and paths.is_rule_file(self.project, path, self.cwd):
                return False
            self.file = paths.relative_path(self.project, path, self.cwd)
            self.path = paths.absolute_path(path, self.cwd or self.project.root)
            self.ignores_case = paths.has_drive(self.path)
        self.reads, self.writes = edits is None, edits is not None
        if edits is not None:
            shown = "/" + self.file if self.file else path.replace("\\", "/")
            spellings = [shown, shown.replace("/", "\\")] if "\\" in path else [shown]
            self.edits, self.texts = edits, [*spellings, *(new for _, new in edits)]
        return True

    def parts_for(self, changes: "list[FileChange]", reads: list[str]) -> "list[Action]":
        parts = []
        for change in changes:
            part = Action(self.project, self.cwd)
            part.is_new = change.is_new
            if part.set_file(change.path, [(change.old, change.new)]):
                parts.append(part)
        for path in reads:
            parts.append(Action(self.project, self.cwd))
            parts[-1].set_file(path)
        return parts

    def script(self, wrappers: list[str]) -> "Script":
        """The commands that `command` runs, parsed on first use."""
        if self._script is None:
            from recall.matching.shell import Script
            from recall.matching.shell.programs import shared_programs

            self._script = Script(self.command, shared_programs(wrappers), self.is_powershell)
        return self._script

    def steps(self, wrappers: list[str]) -> "list[Step]":
        if self._steps is None:
            from recall.matching.shell.steps import steps_of

            self._steps = steps_of(self.script(wrappers), self.cwd or (self.project.root if self.project else "/"))
        return self._steps

    def shell_may(self, write: bool) -> bool:
        """A quick look, without parsing, at whether the command could write or else read a file."""
        command = self.command
        if not (self.tool and command):
            return False
        words = self._words = self._words or set(command.translate(_PUNCTUATION).split())
        if not write:
            return not _READERS.isdisjoint(words)
        if command.count(">") > sum(map(command.count, _HARMLESS_REDIRECTIONS)) or not _WRITERS.isdisjoint(words):
            return True
        in_place = ("sed" in words or "perl" in words) and any(word[0] == "-" and "i" in word for word in words)
        return in_place or (("py" in command or "node" in words) and any(word in command for word in _WRITING_WORDS))

    def shell_parts(self, write: bool, wrappers: list[str]) -> "list[Action]":
        """The files that the command writes, or else those that it reads."""
        if write not in self._shell_parts:
            self._shell_parts[write] = self._find_shell_parts(write, wrappers) if self.shell_may(write) else []
        return self._shell_parts[write]

    def _find_shell_parts(self, write: bool, wrappers: list[str]) -> "list[Action]":
        from recall.matching.shell.files import MAX_FILES, files_read, files_written

        parts: list[Action] = []
        for step in self.steps(wrappers):
            changes, reads = (files_written(step), []) if write else ([], files_read(step))
            room = MAX_FILES - len(parts)
            for part in self.parts_for(changes[:room], reads[:room]):
                part.step = step
                if any(earlier.path == part.path for earlier in parts):
                    part.is_new = False
                parts.append(part)
        return parts
