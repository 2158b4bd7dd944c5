"""A log of JSON lines in `state/`, which rotates by itself."""

import os
import time
from collections.abc import Iterable, Mapping

from recall.project.state import State
from recall.text.json_data import JsonObject, json_in, to_json

_RECENT_BYTES = 1024 * 1024


class Journal:
    def __init__(self, stem: str, max_bytes: int) -> None:
        self.name = f"{stem}.jsonl"
        self.older_name = f"{stem}.1.jsonl"
        self.max_bytes = max_bytes

    def append(self, state: State, lines: bytes) -> None:
        if not lines:
            return
        if self._is_full(state, lines):
            with state.lock():
                if self._is_full(state, lines):  # Unless another writer has just rotated it.
                    os.replace(state.path(self.name), state.path(self.older_name))
        state.append(self.name, lines)

    def has_lately(self, state: State, lines: bytes) -> bool:
        return any(lines in state.read(name, last=_RECENT_BYTES) for name in (self.name, self.older_name))

    def read(self, state: State) -> list[JsonObject]:
        """Every whole entry, oldest first."""
        lines = (line for name in (self.older_name, self.name) for line in state.read(name).splitlines())
        return list(filter(None, map(json_in, lines)))

    def _is_full(self, state: State, lines: bytes) -> bool:
        return state.has(self.name) and os.lstat(state.path(self.name)).st_size + len(lines) > self.max_bytes


def as_lines(entries: Iterable[Mapping[str, object]]) -> bytes:
    return b"".join(to_json({"ts": timestamp(time.time()), **entry}) + b"\n" for entry in entries)


def timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{int(seconds % 1 * 1000):03d}Z"
