"""A JSON Lines file in `state/` that is rotated at a size, keeping one older file."""

import os
import time

from recall import fastjson
from recall.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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
