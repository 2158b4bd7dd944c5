"""What the lexers share: a cursor that skips plain text at C speed, and limits that keep them quick."""

MAX_DEPTH = 32
MAX_STEPS = 50_000
CLOSER_OF = {"if": "fi", "while": "done", "until": "done", "for": "done", "select": "done", "case": "esac", "{": "}"}
KEYWORDS = frozenset((*CLOSER_OF, *CLOSER_OF.values(), "then", "elif", "else", "do", "!", "[[", "function", "coproc"))


class UnparsableError(ValueError):
    pass


class SimpleCommand:
    """Words with their quotes removed and nothing expanded."""

    __slots__ = ("assignments", "feeder", "redirections", "stdin", "words")

    def __init__(self, words: list[str], feeder: "SimpleCommand | None" = None) -> None:
        self.words = words
        self.assignments: list[str] = []
        self.redirections: list[str] = []
        self.stdin = ""
        """The text of a heredoc or here-string."""
        self.feeder = feeder
        """The command before it in a pipeline."""

    def is_empty(self) -> bool:
        return not (self.words or self.assignments or self.redirections)


class Budget:
    """The work left for one call, shared by every script nested in it."""

    def __init__(self) -> None:
        self._steps = MAX_STEPS
        self._depth = 0

    def spend(self, steps: int = 1) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise UnparsableError("it is too long")

    def __enter__(self) -> None:
        """Go one level deeper."""
        if self._depth >= MAX_DEPTH:
            raise UnparsableError("it is nested too deeply")
        self._depth += 1

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1


def stops_at(characters: bytes) -> bytes:
    """A table for `Scanner.take_until`."""
    return bytes.maketrans(b"\0" + characters, b"x" + bytes(len(characters)))


def is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").partition("[")[0].isidentifier()


class Scanner:
    def __init__(self, text: str, budget: Budget, commands: list[SimpleCommand]) -> None:
        budget.spend(len(text) // 1024)
        self.text = text
        self.position = 0
        self.budget = budget
        self.commands = commands
        """Filled as reading goes on, so that what came before a syntax error is kept."""
        self._masks: dict[bytes, bytes] = {}

    def peek(self, length: int = 1) -> str:
        return self.text[self.position : self.position + length]

    def take(self, length: int = 1) -> str:
        taken = self.peek(length)
        self.position += len(taken)
        return taken

    def skip(self, expected: str) -> bool:
        found = self.text.startswith(expected, self.position)
        self.position += len(expected) * found
        return found

    def take_until(self, stops: bytes) -> str:
        self.budget.spend()
        if stops not in self._masks:
            self._masks[stops] = self.text.encode("ascii", "replace").translate(stops)
        end = self._masks[stops].find(0, self.position)
        return self.take((len(self.text) if end < 0 else end) - self.position)

    def take_through(self, closer: str) -> str:
        """The text before `closer`, which is consumed too."""
        end = self.text.find(closer, self.position)
        if end < 0:
            raise UnparsableError(f"a closing {closer.strip()} is missing")
        taken = self.take(end - self.position)
        self.position += len(closer)
        return taken

    def skip_rest_of_line(self) -> None:
        end = self.text.find("\n", self.position)
        self.position = len(self.text) if end < 0 else end

    def skip_blanks(self, escape: str) -> None:
        """Skip spaces and line continuations."""
        while True:
            self.budget.spend()
            char = self.peek()
            if char in (" ", "\t", "\r"):
                self.position += 1
            elif char != escape or not (self.skip(escape + "\n") or self.skip(escape + "\r\n")):
                return
