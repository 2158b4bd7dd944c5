"""The commands of one call in order: where each runs, and which earlier ones must have passed for it to start."""

from recall import environment
from recall.engine.shell.lexer import BLOCK, END, GROUP, SUBSHELL, SUBSTITUTION
from recall.engine.shell.script import Command, Script
from recall.project.paths import absolute_path

UNKNOWN = ""
_CHANGES_FOLDER = ("cd", "pushd", "popd", "Set-Location")


class ShellStep:
    def __init__(self, command: Command, folder: str, passed_before: int) -> None:
        self.command = command
        self.number = command.number
        self.shell_folder = folder
        """Where the shell is, which decides where a redirection goes. UNKNOWN after `cd "$X"`."""
        self.passed_before = passed_before
        """A bit for each command that `&&` puts before this one, by its number."""
        self.passes_with_call = False
        self.in_background = False

    @property
    def folder(self) -> str:
        """Where the program works: `git -C` moves that for its own command."""
        folder = self.shell_folder
        for call in self.command.launchers + self.command.chain:
            for value in call.values_of(*call.folder_flags()):
                folder = resolved(value, folder)
        return folder

    def checkout(self) -> tuple[str, bool] | None:
        """The branch that it checks out (or UNKNOWN), and whether that holds only if such a local branch exists."""
        call = self.command.chain[-1] if self.command.chain else None
        if call is None or call.asks_for_help():
            return None
        name, operands = [call.program, *call.operands[: call.subcommands]], call.operands[call.subcommands :]
        if name == ["gh", "pr", "checkout"] or (name == ["git", "branch"] and call.has_flag("--move", "-M")):
            return UNKNOWN, False
        if name not in (["git", "switch"], ["git", "checkout"]) or "--" in operands[:-1]:
            return None
        operands = [word for word in operands if word != "--"]
        if created := call.values_of("-b", "-B", "--orphan", "--create", "--force-create"):
            return created[-1] if is_literal(created[-1]) else UNKNOWN, False
        is_plain = len(operands) == 1 and operands != ["-"] and is_literal(operands[0]) and "@{" not in operands[0]
        if not is_plain or call.has_flag("--detach", "--track", "-t", "--patch"):
            return UNKNOWN, False
        return operands[0], name[1] == "checkout"


def is_literal(word: str) -> bool:
    return bool(word) and not any(sign in word for sign in ("$", "`", "{}", "<(", ">("))


def resolved(path: str, folder: str) -> str:
    """The absolute path that a word names, or UNKNOWN."""
    if not is_literal(path) or "\0" in path:
        return UNKNOWN
    path = environment.expand_user(path) if path[:2] in ("~", "~/") else path
    absolute = absolute_path(path, folder or "/")
    return absolute if folder or absolute == absolute_path(path, "/elsewhere/entirely") else UNKNOWN


def steps_of(script: Script, cwd: str) -> list[ShellStep]:
    """One for each of the script's commands."""
    steps: list[ShellStep] = []
    lists = [_List(GROUP, cwd, 0)]
    for item in script.flow:
        if isinstance(item, Command):
            steps.append(lists[-1].start(item))
        elif item in (SUBSHELL, SUBSTITUTION, GROUP, BLOCK):
            lists.append(lists[-1].open(item))
        elif item == END and len(lists) > 1:
            inner = lists.pop()
            lists[-1].close(inner)
        else:
            lists[-1].join(item, steps)
    passed = lists[0].passed_if_it_succeeds() if len(lists) == 1 else 0
    for step in steps:
        step.passes_with_call = bool(passed >> step.number & 1)
    return steps


class _List:
    """The commands between one pair of brackets. Sets of commands are bits, as a script may hold thousands."""

    def __init__(self, kind: str, folder: str, passed: int) -> None:
        self.kind, self.folder = kind, folder
        self._on_entry = self._passed = passed
        self._pipeline = self._chain = 0
        self._is_negated = self._has_ended = False
        self._folder_before = folder
        self._pushed: list[str] = []

    def start(self, command: Command) -> ShellStep:
        self._go_on()
        step = ShellStep(command, self.folder, self._passed)
        self._add(1 << command.number)
        call = command.chain[-1] if command.chain else None
        if call and call.program in _CHANGES_FOLDER:
            self._move(call.program, [word for word in call.operands if word != "--"])
        return step

    def open(self, kind: str) -> "_List":
        self._go_on()
        return _List(kind, self.folder, self._passed)

    def close(self, inner: "_List") -> None:
        if inner.kind in (SUBSHELL, GROUP):
            self._add(inner.passed_if_it_succeeds() & ~self._passed)
        if inner.kind in (GROUP, BLOCK):
            self.folder = inner.folder

    def join(self, operator: str, steps: list[ShellStep]) -> None:
        if operator == "!":
            self._go_on()
            self._is_negated = True
        elif operator == "&&":
            self._passed, self._pipeline, self._is_negated = self.passed_if_it_succeeds(), 0, False
        elif operator == "&":
            for step in reversed(steps):
                if not self._chain >> step.number & 1:
                    break
                step.in_background = True
            self.folder, self._passed, self._pipeline, self._has_ended = self._folder_before, self._on_entry, 0, True
        elif operator == "||":  # Whichever side succeeds, neither is known to have.
            self._passed, self._pipeline, self._is_negated = self._on_entry, 0, True
        elif operator not in ("|", "|&"):
            self._has_ended = True

    def passed_if_it_succeeds(self) -> int:
        return self._passed if self._is_negated else self._passed | self._pipeline

    def _add(self, commands: int) -> None:
        self._pipeline |= commands
        self._chain |= commands

    def _go_on(self) -> None:
        """A `;` counts only once something follows it, as `{ a; } && b` ends with the status of `a`."""
        if self._has_ended:
            self._passed, self._pipeline, self._chain = self._on_entry, 0, 0
            self._is_negated = self._has_ended = False
            self._folder_before = self.folder

    def _move(self, program: str, operands: list[str]) -> None:
        if program == "popd":
            self.folder = self._pushed.pop() if self._pushed else UNKNOWN
            return
        if program == "pushd":
            self._pushed.append(self.folder)
        target = operands[0] if operands else "~"
        self.folder = UNKNOWN if target == "-" or "*" in target else resolved(target, self.folder)
