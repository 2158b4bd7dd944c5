"""What happened in a session. Any text here may hold a secret, and only a prompt or `words` is the user's."""

from dataclasses import dataclass, field
from enum import StrEnum

from recall.hosts.claude_code.payloads import SHELL_TOOLS, Payload


class Outcome(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    REJECTED = "rejected"
    """By the user."""
    CANCELLED = "cancelled"
    """Interrupted, dropped with a sibling, or denied by a permission setting."""
    PAUSED = "paused"
    """Denied by a hook, ours or another."""
    UNKNOWN = "unknown"
    """It has no result, or went on in the background."""


@dataclass(slots=True)
class Step:
    id: str
    session: str
    agent: str
    """Empty for the main agent."""
    cwd: str
    time: str
    """ISO 8601, or empty. It can go backwards: trust the order of the steps."""

    def payloads(self) -> list[Payload]:
        """What the matching hooks are sent for this step, in order."""
        return []

    def _payload(self, event: str, **fields: object) -> Payload:
        return Payload({"session_id": self.session, "agent_id": self.agent, "cwd": self.cwd, **fields}, (event,))


@dataclass(slots=True)
class Compaction(Step):
    """The agent's context starts afresh here."""


@dataclass(slots=True)
class Prompt(Step):
    text: str

    def payloads(self) -> list[Payload]:
        return [self._payload("UserPromptSubmit", prompt=self.text)]


@dataclass(slots=True)
class Call(Step):
    tool: str
    input: dict[str, object] = field(default_factory=dict)
    reply: str = ""
    """Shared by calls that the model sent together, before it saw any of their results."""
    outcome: Outcome = Outcome.UNKNOWN
    output: str = ""
    """The result or the error. A long one keeps its two ends."""
    words: str = ""
    """What the user said in rejecting the call."""

    @property
    def command(self) -> str:
        command = self.input.get("command")
        return command if self.tool in SHELL_TOOLS and isinstance(command, str) else ""

    @property
    def ran(self) -> bool:
        """A call that fails the host's own checks, such as an Edit of text that is not there, does not run."""
        return self.outcome in (Outcome.SUCCEEDED, Outcome.FAILED) and not self.output.startswith("<tool_use_error>")

    def payloads(self) -> list[Payload]:
        return list(filter(None, [self.before(), self.after()]))

    def before(self) -> Payload:
        return self._tool_payload("PreToolUse")

    def after(self) -> Payload | None:
        """None where the hooks get no result that a rule could match."""
        if not self.output or not self.ran:
            return None
        if self.outcome is Outcome.FAILED:
            return self._tool_payload("PostToolUseFailure", error=self.output)
        return self._tool_payload("PostToolUse", tool_response=self.output) if self.command else None

    def _tool_payload(self, event: str, **fields: object) -> Payload:
        return self._payload(event, tool_name=self.tool, tool_input=self.input, tool_use_id=self.id, **fields)
