"""What learning keeps of a session. Every text in it has been redacted."""

from enum import StrEnum
from typing import NamedTuple


class RunResult(StrEnum):
    WORKED = "worked"
    FAILED = "failed"
    HIDDEN = "hidden"
    """It seemed to work, but was piped into something that hides a failure."""


class Run(NamedTuple):
    """A shell call that ran, or that a permission rule denied."""

    key: str
    """The same in a resumed session that repeats the call."""
    session: str
    agent: str
    time: str
    command: str
    is_powershell: bool
    result: str
    trouble: str = ""
    """For a failure, a `complaints.Trouble`."""
    complaint: str = ""
    """The one line of a failure's output that says what was wrong."""
    follows_an_edit: bool = False


class Remark(NamedTuple):
    """Words of the user's own: a standing instruction, or the reason for which they rejected a call."""

    key: str
    session: str
    time: str
    words: str
    tool: str = ""
    """The tool of the rejected call."""
    subject: str = ""
    """Its command, project-relative file or URL."""


class Attempt(NamedTuple):
    """A call of an MCP tool, or a write, that was refused; or the next one like it that went through."""

    key: str
    session: str
    time: str
    tool: str
    file: str
    arguments: str
    """Their names only, with spaces between."""
    complaint: str = ""
    """Empty if it went through."""
    was_stopped: bool = False
    """Whether the host refused it, rather than the tool."""


class SessionEvidence(NamedTuple):
    """What past sessions offer to learn from. Each list is in order, the oldest session first."""

    runs: list[Run]
    remarks: list[Remark]
    attempts: list[Attempt]

    @classmethod
    def empty(cls) -> "SessionEvidence":
        return cls([], [], [])

    def keys(self) -> set[str]:
        return {item.key for items in (self.runs, self.remarks, self.attempts) for item in items}
