"""The audit log: one line for each lesson shown, and never the command, content or output."""

from recall.events.journal import Journal
from recall.host.payloads import Payload
from recall.matching.triggers import Match
from recall.state import State

LOG = Journal("recall-log", max_bytes=10 * 1024 * 1024)
_MAX_CELL_LENGTH = 2000


def record(state: State, payload: Payload, context: int, shown: list[Match]) -> None:
    if shown:
        LOG.append(state, [_entry(payload, context, match) for match in shown])


def _entry(payload: Payload, context: int, match: Match) -> dict[str, object]:
    cells = match.rule.cells()
    return {
        "session_id": payload.session_id,
        "agent_id": payload.agent_id,
        "context": context,
        "tool_use_id": payload.tool_use_id,
        "event": payload.event,
        "tool": payload.tool,
        "hash": match.rule.lesson,
        **{name: cells[name][:_MAX_CELL_LENGTH] for name in ("id", "pattern", "kind", "source", "rule")},
        "mode": match.mode,
    }
