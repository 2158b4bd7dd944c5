"""The ways in which recall tells a user that something is wrong."""

from typing import NamedTuple


class RecallError(Exception):
    """A refusal. Its message names the cause and the remedy."""


class Problem(NamedTuple):
    """Something wrong in one of the user's files. The rest of the file still counts."""

    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.reason}" if self.line else f"{self.file}: {self.reason}"


OK, WARNING, PROBLEM = "ok", "warning", "problem"


class Finding(NamedTuple):
    """One line of `recall doctor`."""

    area: str
    status: str
    message: str


class OutOfTimeError(Exception):
    """A build cannot finish in the time that a hook may give it."""


def did_you_mean(word: str, choices: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word[:100].lower(), choices, n=1)
    return f"did you mean {close[0]}?" if close else "use one of " + ", ".join(choices)
