"""Decides which matches an agent is shown: each lesson once, two to a call, and a pause until its retry."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypedDict

from recall.engine.history import latest
from recall.engine.modes import MODES
from recall.engine.triggers.table import TRIGGERS
from recall.model.event import STOPS, Event, EventKind
from recall.model.match import Match
from recall.model.rule import Mode
from recall.text.digest import digest

LESSONS_PER_CALL = 2
DERIVED_NOTES = 5
MAX_PAUSES = 5
REMEMBERED_LESSONS = 2000
REMEMBERED_CARDS = 1000
RESTATED_LESSONS = 100
REMEMBERED_CALLS = 100


class PausedCall(TypedDict):
    id: str
    keys: list[str]
    """Those that must let its retry through."""
    activity: int
    """The agent's last, when it was paused."""


class Decision(NamedTuple):
    shown: list[Match]
    """Each with the mode in which it is shown."""
    follow_ups: list[dict[str, object]]
    """What became of lessons that were shown earlier: a paused call came again, or a mistake did."""


@dataclass
class ShownLessons:
    """What one agent of one session has been told. Its fields are plain JSON."""

    context: int = 0
    """Compactions and clears so far."""
    earlier: list[str] = field(default_factory=list)
    """Lessons shown before the last compaction."""
    held_turn: list[int] = field(default_factory=list)
    spent: list[str] = field(default_factory=list)
    """The dedup keys of what has been shown in this context."""
    epochs: dict[str, list[int]] = field(default_factory=dict)
    derived_notes: int = 0
    pauses: dict[str, int] = field(default_factory=dict)
    """How many calls each key has paused."""
    awaited: dict[str, PausedCall] = field(default_factory=dict)
    repeats: list[str] = field(default_factory=list)
    """The keys whose first repeat has been reported."""
    cards: list[str] = field(default_factory=list)
    prompts: int = 0
    deferred_notes: str = ""
    """Those that the host would have dropped, and that wait for an event which can carry them."""

    @property
    def fired(self) -> list[str]:
        """Every lesson since the conversation began, the latest last."""
        lessons = [key.partition(" ")[0] for key in self.earlier + self.spent]
        return list(dict.fromkeys(reversed(lessons)))[::-1]

    def in_a_new_context(self, *, is_compaction: bool) -> "ShownLessons":
        earlier = self.fired[-RESTATED_LESSONS:] if is_compaction else []
        return ShownLessons(self.context + 1, earlier, self.held_turn, deferred_notes=self.deferred_notes)

    def add_cards(self, ids: list[str]) -> None:
        self.cards = list(dict.fromkeys([*self.cards, *ids]))[-REMEMBERED_CARDS:]

    def decide(self, event: Event, matches: list[Match]) -> Decision:
        """Spend the lessons to show for this event."""
        if not matches or (event.kind in STOPS and tuple(self.held_turn) == matches[0].arming.turn):
            return Decision([], [])
        call = digest(event.retry_key()) if event.kind == EventKind.BEFORE_CALL else ""
        for match in matches:
            self._rearm(match, call)
        paused = self.awaited.pop(call, PausedCall(id="", keys=[], activity=0))
        self.pauses.update({key: MAX_PAUSES for key in paused["keys"] if key in self.pauses})
        retried = {*paused["keys"], *(key for key, count in self.pauses.items() if count >= MAX_PAUSES)}
        stopping = [match for match in matches if MODES[match.mode].stops(match.dedup_key in retried)]
        follow_ups = self._follow_ups([match for match in matches if match not in stopping], paused)
        shown = self._spend(stopping, matches)
        if stopping:
            keys, activity = [it.dedup_key for it in stopping], max(it.arming.last_activity for it in stopping)
            self.awaited[call] = PausedCall(id=event.logged_call(), keys=keys, activity=activity)
        if shown and event.kind in STOPS:
            self.held_turn = list(shown[0].arming.turn)
        self._forget_the_oldest()
        return Decision(shown, follow_ups)

    def _rearm(self, match: Match, call: str) -> None:
        key, epoch = match.dedup_key, list(match.arming.epoch)
        if epoch <= self.epochs.get(key, []):
            return
        paused = self.awaited.get(call)
        if paused and key in paused["keys"] and paused["activity"] == match.arming.last_activity:
            self.epochs[key] = epoch
            return  # Only another agent has acted since the pause, and an immediate retry always runs.
        # The keys of `rearm=call` that earlier turns have spent go too, so that they do not pile up.
        family = key.rpartition(" ")[0] if key.count(" ") > 1 else key
        stale = {key, *(other for other, its in self.epochs.items() if other.startswith(family) and its < epoch)}
        self.spent = [other for other in self.spent if other not in stale]
        self.repeats = [other for other in self.repeats if other.rstrip("!") not in stale]
        for other in stale:
            self.pauses.pop(other, None)
            self.epochs.pop(other, None)
        for paused in self.awaited.values():
            paused["keys"] = [other for other in paused["keys"] if other not in stale]
        self.epochs[key] = epoch

    def _follow_ups(self, matches: list[Match], paused: PausedCall) -> list[dict[str, object]]:
        follow_ups: list[dict[str, object]] = []
        for match in matches:
            key = match.dedup_key
            repeat = f"{key}!" if match.trigger == "error" else key
            if key in paused["keys"]:
                follow_ups.append({"hash": match.rule.lesson, "retry_of": paused["id"]})
            elif key in self.spent and repeat not in self.repeats and TRIGGERS[match.trigger].is_about_a_mistake:
                self.repeats.append(repeat)
                follow_ups.append({"hash": match.rule.lesson})
        return follow_ups

    def _spend(self, stopping: list[Match], matches: list[Match]) -> list[Match]:
        shown: dict[str, Match] = {}
        for position, match in enumerate([*stopping, *matches]):
            rule, key, stops = match.rule, match.dedup_key, position < len(stopping)
            is_new = key not in self.spent
            is_due = stops or (is_new and not (rule.derived and self.derived_notes >= DERIVED_NOTES))
            if is_due and rule.lesson not in shown and len(shown) < LESSONS_PER_CALL:
                shown[rule.lesson] = match if stops else replace(match, mode=Mode.NOTE)
                self.derived_notes += rule.derived
                if stops:
                    self.pauses[key] = self.pauses.get(key, 0) + 1
            if is_new and rule.lesson in shown:
                self.spent.append(key)
        return list(shown.values())

    def _forget_the_oldest(self) -> None:
        self.spent, self.repeats = self.spent[-REMEMBERED_LESSONS:], self.repeats[-REMEMBERED_LESSONS:]
        self.pauses, self.epochs = latest(self.pauses, REMEMBERED_LESSONS), latest(self.epochs, REMEMBERED_LESSONS)
        self.awaited = latest(self.awaited, REMEMBERED_CALLS)
