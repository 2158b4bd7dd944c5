"""A file in `state/sessions/` that hooks of one session load, change and save under `State.lock`."""

import sys
import time

from recall import fastjson
from recall.hosts.base import Event
from recall.project.state import SESSIONS, State, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TWIN_SECONDS = 15
_REMEMBERED_DELIVERIES = 40


class SessionFile:
    """Its public attributes are what is saved. Without a `State` it lives in memory, as in a replay."""

    def __init__(self, state: State | None, name: str) -> None:
        """Call it once the attributes have their empty values, which they keep if the file is missing or damaged."""
        self.deliveries: dict[str, list[Any]] = {}
        self._state, self._name = state, f"{SESSIONS}/{name}"
        self._saved = state.read(self._name) if state else b""
        check, _, text = self._saved.decode(errors="replace").partition("\n")
        if check == digest(text):
            saved = fastjson.loads(text)
            vars(self).update({name: saved[name] for name in self._fields() if name in saved})

    def save(self) -> None:
        if self._state:
            text = fastjson.dumps(self._fields())
            if (data := f"{digest(text)}\n{text}".encode()) != self._saved:
                self._state.write(self._name, data)
                self._saved = data

    def is_twin(self, event: Event, purpose: str = "", any_wiring: bool = False) -> bool:
        """Whether hooks that are wired twice have just brought this very event.

        One without an id is known by coming again soon, through other wiring.
        """
        if not self._state:
            return False
        id = event.delivery_key()
        key = digest(
            purpose, id or "\0".join([event.kind, event.source, event.prompt_id, event.text, event.retry_key()])
        )
        wiring, now = digest(event.plugin)[:6], int(time.time())
        earlier = self.deliveries.get(key)
        if earlier and (id or ((any_wiring or earlier[0] != wiring) and now - earlier[1] < _TWIN_SECONDS)):
            return True
        self.deliveries.pop(key, None)
        self.deliveries = latest(self.deliveries | {key: [wiring, now]}, _REMEMBERED_DELIVERIES)
        return False

    def _fields(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


def latest(entries: "dict[str, Any]", count: int) -> "dict[str, Any]":
    return entries if len(entries) <= count else dict(list(entries.items())[-count:])
