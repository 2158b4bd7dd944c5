"""The audit log: one line for each lesson shown, and never the command, content or output."""

import os
import time

from recall import fastjson
from recall.hosts.base import Event
from recall.project.state import State, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from recall.matching.match import Match
    from recall.matching.rule import Rule


class Journal:
    def __init__(self, stem: str, max_bytes: int) -> None:
        self.name = f"{stem}.jsonl"
        self.older_name = f"{stem}.1.jsonl"
        self.max_bytes = max_bytes

    def append(self, state: State, entries: list[dict[str, object]]) -> None:
        data = "".join(fastjson.dumps({"ts": timestamp(time.time()), **entry}) + "\n" for entry in entries).encode()
        path = state.path(self.name)
        if state.has(self.name) and os.lstat(path).st_size + len(data) > self.max_bytes:
            os.replace(path, state.path(self.older_name))
        state.append(self.name, data)

    def read(self, state: State) -> "list[dict[str, Any]]":
        """Every whole entry, oldest first."""
        import orjson

        entries = []
        for line in (line for name in (self.older_name, self.name) for line in state.read(name).splitlines()):
            try:
                entries.append(orjson.loads(line))
            except ValueError:
                try:
                    entries.append(fastjson.loads(line.decode()))  # orjson refuses a lone surrogate.
                except ValueError:
                    continue
        return [entry for entry in entries if isinstance(entry, dict)]


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{int(seconds % 1 * 1000):03d}Z"


LOG = Journal("recall-log", max_bytes=10 * 1024 * 1024)
FOLLOW_UPS = Journal("follow-ups", max_bytes=2 * 1024 * 1024)
"""Calls that matched a lesson already shown. They show nothing, so they have no place in the log itself."""
_MAX_CELL_LENGTH = 2000


def record(state: State, payload: Event, context: int, shown: "list[Match]", characters: int = 0) -> None:
    """`characters` is the length of all that the model was told, if it is more than the lessons' own text."""
    if shown:
        share = (characters - sum(len(match.rule.rule) for match in shown)) // len(shown) if characters else 0
        LOG.append(state, [_where(payload, context) | _what(match, share) for match in shown])


def record_follow_ups(state: State, payload: Event, context: int, follow_ups: list[dict[str, object]]) -> None:
    if follow_ups:
        FOLLOW_UPS.append(state, [_where(payload, context) | follow_up for follow_up in follow_ups])


def revision_of(rule: "Rule") -> str:
    """Changes when a rule is sharpened or narrowed, after which its earlier outcomes say little about it."""
    return digest(
        rule.pattern, rule.rule, rule.on, rule.unless, rule.paths, rule.mode, *filter(None, [rule.only_if, rule.rearm])
    )[:8]


def _where(payload: Event, context: int) -> dict[str, object]:
    return {
        "session_id": payload.session_id,
        "agent_id": payload.agent_id,
        "context": context,
        "tool_use_id": payload.logged_call(),
        "event": payload.kind,
        "tool": payload.tool,
        # Projects that have no home share one log.
        "folder": payload.launch_folder or payload.cwd,
        "host": payload.host,
    }


def _what(match: "Match", share: int) -> dict[str, object]:
    cells = match.rule.cells()
    return {
        "hash": match.rule.lesson,
        **{name: cells[name][:_MAX_CELL_LENGTH] for name in ("id", "pattern", "kind", "source", "rule")},
        **({"only_if": match.rule.only_if, "missed_step": match.names_a_missed_step} if match.rule.only_if else {}),
        "mode": match.mode,
        "revision": revision_of(match.rule),
        "characters": max(0, len(match.rule.rule) + share),
    }
