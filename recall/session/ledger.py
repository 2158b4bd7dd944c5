"""What one agent of one session has been told: lessons, pauses and cards."""

from recall.hosts.base import BEFORE_CALL, STOPS, Event
from recall.matching.match import Match
from recall.project.state import State, digest
from recall.session.saved import SessionFile, latest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LESSONS_PER_CALL = 2
DERIVED_NOTES = 5
MAX_PAUSES = 5
REMEMBERED_LESSONS = 2000
REMEMBERED_CARDS = 1000
RESTATED_LESSONS = 100
REMEMBERED_CALLS = 100
NO_MISTAKE = ("prompt", "read", "stop")
"""Triggers for which matching again repeats no mistake."""


def slot_of(match: Match) -> str:
    """What showing a match spends: its lesson, or with `rearm` a part of it. A slot starts with its lesson."""
    return match.slot or match.rule.lesson


class Ledger(SessionFile):
    def __init__(self, state: State | None, payload: Event) -> None:
        self._event = payload
        self._follow_ups: list[dict[str, object]] = []
        self.context = 0
        """Compactions and clears so far."""
        self.earlier: list[str] = []
        """Lessons shown before the last compaction."""
        self.held_turn: list[int] | None = None
        self._start_context()
        super().__init__(state, f"{digest(payload.session_id, payload.agent_id)}.json")

    def _start_context(self) -> None:
        self.shown: list[str] = []
        """The slots that are spent."""
        self.epochs: dict[str, list[int]] = {}
        self.derived_notes = 0
        self.pauses: dict[str, int] = {}
        self.awaited: dict[str, dict[str, Any]] = {}
        """For each paused call: its id, the slots that must let its retry through, and the agent's last activity."""
        self.repeats: list[str] = []
        """The slots whose first repeat has been reported."""
        self.cards: list[str] = []
        self.prompts = 0

    @property
    def fired(self) -> list[str]:
        """Every lesson since the conversation began, the latest last."""
        lessons = [slot.partition(" ")[0] for slot in self.earlier + self.shown]
        return list(dict.fromkeys(reversed(lessons)))[::-1]

    @property
    def follow_ups(self) -> list[dict[str, object]]:
        """What `choose` learned of lessons shown earlier: that a paused call came again, or a mistake did."""
        return self._follow_ups

    def choose(self, matches: list[Match], may_pause: bool = True, event: Event | None = None) -> list[Match]:
        """Spend the lessons to show for this event, each marked as a pause or a note."""
        event = event or self._event
        if self.is_twin(event) or (event.kind in STOPS and self.held_turn == matches[0].turn):
            return []
        retry = digest(event.retry_key()) if event.kind == BEFORE_CALL else ""
        for match in matches:
            self._rearm(match, retry)
        paused = self.awaited.pop(retry, {"id": "", "slots": []})
        self.pauses.update({slot: MAX_PAUSES for slot in paused["slots"] if slot in self.pauses})
        spent = {*paused["slots"], *(slot for slot, count in self.pauses.items() if count >= MAX_PAUSES)}
        pausing = [match for match in matches if match.pauses and may_pause and slot_of(match) not in spent]
        self._follow_up([match for match in matches if match not in pausing], paused)
        chosen = self._spend(pausing, matches)
        if pausing:
            activity = max(match.last_activity for match in pausing)
            self.awaited[retry] = {
                "id": event.logged_call(),
                "slots": list(map(slot_of, pausing)),
                "activity": activity,
            }
        if chosen and event.kind in STOPS:
            self.held_turn = chosen[0].turn
        return chosen

    def restart(self, keep_history: bool) -> None:
        """Begin a context in which the model has seen nothing."""
        self.earlier = self.fired if keep_history else []
        self.context += 1
        self._start_context()

    def add_cards(self, ids: list[str]) -> None:
        self.cards = list(dict.fromkeys([*self.cards, *ids]))[-REMEMBERED_CARDS:]

    def save(self) -> None:
        self.earlier, self.shown = self.earlier[-RESTATED_LESSONS:], self.shown[-REMEMBERED_LESSONS:]
        self.pauses, self.epochs = latest(self.pauses, REMEMBERED_LESSONS), latest(self.epochs, REMEMBERED_LESSONS)
        self.awaited, self.repeats = latest(self.awaited, REMEMBERED_CALLS), self.repeats[-REMEMBERED_LESSONS:]
        super().save()

    def _rearm(self, match: Match, retry: str) -> None:
        slot = slot_of(match)
        if match.epoch is None or match.epoch <= self.epochs.get(slot, []):
            return
        paused = self.awaited.get(retry)
        if paused and slot in paused["slots"] and paused["activity"] == match.last_activity:
            self.epochs[slot] = match.epoch
            return  # Only another agent has acted since the pause, and an immediate retry always runs.
        # The slots of `rearm=call` that earlier turns have spent go too, so that the ledger does not grow.
        family = slot.rpartition(" ")[0] if slot.count(" ") > 1 else slot
        stale = {
            slot,
            *(other for other, epoch in self.epochs.items() if other.startswith(family) and epoch < match.epoch),
        }
        self.shown = [other for other in self.shown if other not in stale]
        self.repeats = [other for other in self.repeats if other.rstrip("!") not in stale]
        for other in stale:
            self.pauses.pop(other, None)
            self.epochs.pop(other, None)
        for paused in self.awaited.values():
            paused["slots"] = [other for other in paused["slots"] if other not in stale]
        self.epochs[slot] = match.epoch

    def _follow_up(self, matches: list[Match], paused: "dict[str, Any]") -> None:
        for match in matches:
            slot = slot_of(match)
            repeat = f"{slot}!" if match.trigger == "error" else slot
            if slot in paused["slots"]:
                self._follow_ups.append({"hash": match.rule.lesson, "retry_of": paused["id"]})
            elif slot in self.shown and repeat not in self.repeats and match.trigger not in NO_MISTAKE:
                self.repeats.append(repeat)
                self._follow_ups.append({"hash": match.rule.lesson})

    def _spend(self, pausing: list[Match], matches: list[Match]) -> list[Match]:
        chosen: dict[str, Match] = {}
        for position, match in enumerate([*pausing, *matches]):
            rule, slot, pauses = match.rule, slot_of(match), position < len(pausing)
            is_new = slot not in self.shown
            is_due = pauses or (is_new and not (rule.derived and self.derived_notes >= DERIVED_NOTES))
            if is_due and rule.lesson not in chosen and len(chosen) < LESSONS_PER_CALL:
                chosen[rule.lesson] = match.copy()
                chosen[rule.lesson].pauses = pauses
                self.derived_notes += rule.derived
                if pauses:
                    self.pauses[slot] = self.pauses.get(slot, 0) + 1
            if is_new and rule.lesson in chosen:
                self.shown.append(slot)
        return list(chosen.values())
