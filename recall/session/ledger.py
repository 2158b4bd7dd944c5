"""What one agent of one session has been told. Load, change and save it under `State.lock`."""

import os
import sys
import time

from recall import fastjson
from recall.hosts.claude_code.payloads import Payload
from recall.matching.match import Match
from recall.project.state import SESSIONS, State, digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


LESSONS_PER_CALL = 2
DERIVED_NOTES = 5
MAX_PAUSES = 5
REMEMBERED_LESSONS = 2000
RESTATED_LESSONS = 100
REMEMBERED_CALLS = 100
NO_MISTAKE = ("prompt", "read")
"""Triggers that come ahead of a mistake, so that matching again repeats nothing."""
_TWIN_EVENT_SECONDS = 10


class Ledger:
    def __init__(self, state: State, payload: Payload) -> None:
        self._state = state
        self._payload = payload
        self._name = f"{SESSIONS}/{digest(payload.session_id, payload.agent_id)}.json"
        self._saved = state.read(self._name)
        self._follow_ups: list[dict[str, object]] = []
        self.context = 0
        """Compactions and clears so far."""
        self.earlier: list[str] = []
        """Lessons shown before the last compaction."""
        self.shown: list[str] = []
        self.derived_notes = 0
        self.pauses: dict[str, int] = {}
        self.awaited: dict[str, list[str]] = {}
        """For each paused call, the lessons that must let its retry through."""
        self.paused_ids: dict[str, str] = {}
        """For each paused call, its `tool_use_id`."""
        self.repeats: list[str] = []
        """The lessons whose first repeat has been reported."""
        self.arrivals: list[str] = []
        self.last_restart = ""
        self.last_restart_time = 0
        self._load()

    @property
    def fired(self) -> list[str]:
        """Every lesson since the conversation began, the latest last."""
        return list(dict.fromkeys(reversed(self.earlier + self.shown)))[::-1]

    @property
    def follow_ups(self) -> list[dict[str, object]]:
        """What `choose` learned of lessons shown earlier: that a paused call came again, or a mistake did."""
        return self._follow_ups

    def choose(self, matches: list[Match], may_pause: bool = True) -> list[Match]:
        """Spend the lessons to show for this call, each marked as a pause or a note."""
        arrival = self._payload.arrival()
        if arrival and (arrival := digest(arrival)) in self.arrivals:
            return []
        attempt = digest(self._payload.attempt()) if self._payload.event == "PreToolUse" else ""
        waved_through = self.awaited.pop(attempt, [])
        self.pauses.update({lesson: MAX_PAUSES for lesson in waved_through if lesson in self.pauses})
        pausing = [
            match
            for match in matches
            if match.pauses and may_pause and match.rule.lesson not in waved_through and not self._is_spent(match)
        ]
        self._follow_up([match for match in matches if match not in pausing], waved_through, attempt)
        chosen = self._spend(pausing, matches)
        if pausing:
            self.paused_ids[attempt] = self._payload.tool_use_id
            self.awaited[attempt] = [match.rule.lesson for match in pausing]
        if arrival and (chosen or waved_through):
            self.arrivals.append(arrival)
        return chosen

    def restart(self, keep_history: bool) -> bool:
        """Re-arm every lesson. False if hooks that are wired twice have just done so for the same event."""
        event, now = self._payload.prompt_id, int(time.time())
        is_twin = event == self.last_restart and now - self.last_restart_time < _TWIN_EVENT_SECONDS
        if event and is_twin and not self.shown:
            return False
        self.earlier = self.fired if keep_history else []
        self.context += 1
        self.shown, self.derived_notes, self.pauses, self.awaited, self.arrivals = [], 0, {}, {}, []
        self.paused_ids, self.repeats = {}, []
        self.last_restart, self.last_restart_time = event, now
        return True

    def save(self) -> None:
        self.earlier, self.shown = self.earlier[-RESTATED_LESSONS:], self.shown[-REMEMBERED_LESSONS:]
        self.pauses = dict(list(self.pauses.items())[-REMEMBERED_LESSONS:])
        self.awaited = dict(list(self.awaited.items())[-REMEMBERED_CALLS:])
        self.paused_ids = dict(list(self.paused_ids.items())[-REMEMBERED_CALLS:])
        self.repeats = self.repeats[-REMEMBERED_LESSONS:]
        self.arrivals = self.arrivals[-REMEMBERED_CALLS:]
        data = fastjson.dumps(self._fields()).encode()
        if data != self._saved:
            self._state.write(self._name, data)

    def _follow_up(self, matches: list[Match], waved_through: list[str], attempt: str) -> None:
        paused_id = self.paused_ids.pop(attempt, "")
        for match in matches:
            lesson = match.rule.lesson
            repeat = lesson + "!" * (match.trigger == "error")
            if lesson in waved_through:
                self._follow_ups.append({"hash": lesson, "retry_of": paused_id})
            elif lesson in self.shown and repeat not in self.repeats and match.trigger not in NO_MISTAKE:
                self.repeats.append(repeat)
                self._follow_ups.append({"hash": lesson})

    def _spend(self, pausing: list[Match], matches: list[Match]) -> list[Match]:
        chosen: dict[str, Match] = {}
        for position, match in enumerate([*pausing, *matches]):
            rule, pauses = match.rule, position < len(pausing)
            is_new = rule.lesson not in self.shown
            is_due = pauses or (is_new and not (rule.derived and self.derived_notes >= DERIVED_NOTES))
            if is_due and rule.lesson not in chosen:
                chosen[rule.lesson] = Match(rule, match.trigger, match.where, pauses)
                self.shown += [rule.lesson] * is_new
                self.derived_notes += rule.derived
                if pauses:
                    self.pauses[rule.lesson] = self.pauses.get(rule.lesson, 0) + 1
            if len(chosen) == LESSONS_PER_CALL:
                break
        return list(chosen.values())

    def _is_spent(self, match: Match) -> bool:
        return self.pauses.get(match.rule.lesson, 0) >= MAX_PAUSES

    def _fields(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def _load(self) -> None:
        """A damaged file costs at most a repeated lesson, so it counts as empty."""
        try:
            saved = fastjson.loads(self._saved.decode()) if self._saved else {}
            for name, default in self._fields().items():
                if type(saved.get(name)) is type(default):
                    setattr(self, name, saved[name])
        except (AttributeError, ValueError):
            pass


REMEMBERED_CARDS = 1000
_TWIN_CARD_SECONDS = 15


class CardLedger:
    def __init__(self, state: State, payload: Payload) -> None:
        self._state, self._payload = state, payload
        self._name = f"{SESSIONS}/{digest(payload.session_id, payload.agent_id)}.cards"
        saved = self._load()
        self.told: list[str] = saved["told"]
        self.prompts: int = saved["prompts"]
        """Since the context began."""
        self._last: list[str] = saved["last"]
        self._last_time: int = saved["last_time"]

    def claim_opening(self, source: str) -> bool:
        """Begin a context. False if hooks that are wired twice have just done so for the same event."""
        if self._is_twin(f"{source} {self._payload.prompt_id}"):
            return False
        if source not in ("resume", "fork"):
            self.told, self.prompts = [], 0
        self._save()
        return True

    def count_prompt(self) -> bool:
        """False if this prompt has been counted. `add_told` saves the count."""
        arrival = digest(self._payload.arrival())
        if (self._payload.arrival() and self._last[:1] == [arrival]) or self._is_twin(arrival):
            return False
        self.prompts += 1
        return True

    def add_told(self, ids: list[str]) -> None:
        self.told = list(dict.fromkeys([*self.told, *ids]))[-REMEMBERED_CARDS:]
        self._save()

    def _is_twin(self, event: str) -> bool:
        """The start of a session has no id, so its twin is known by coming soon, through other wiring."""
        wiring, now = digest(*sys.argv, os.environ.get("CLAUDE_PLUGIN_ROOT", "")), int(time.time())
        if self._last[:1] == [event] and self._last[1:] != [wiring] and now - self._last_time < _TWIN_CARD_SECONDS:
            return True
        self._last, self._last_time = [event, wiring], now
        return False

    def _save(self) -> None:
        fields = {"told": self.told, "prompts": self.prompts, "last": self._last, "last_time": self._last_time}
        self._state.write(self._name, fastjson.dumps(fields).encode())

    def _load(self) -> "dict[str, Any]":
        """A damaged file costs at most a repeated card, so it counts as empty."""
        empty = {"told": [], "prompts": 0, "last": [], "last_time": 0}
        try:
            saved = fastjson.loads(self._state.read(self._name).decode() or "{}")
            return {name: saved[name] if type(saved.get(name)) is type(none) else none for name, none in empty.items()}
        except (AttributeError, ValueError):
            return empty
