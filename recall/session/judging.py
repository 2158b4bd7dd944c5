"""Holds one event against the session's history: which of its matches stand, and what it adds.

The hooks and every replay go through `Judge`, so they cannot disagree.
"""

import os

from recall.hosts import base
from recall.hosts.base import Event
from recall.matching.conditions import Clause, parse_condition
from recall.matching.match import Match
from recall.matching.rule import PER_CALL, PER_SESSION
from recall.project.state import digest
from recall.session import Sight
from recall.session.circumstances import Place, Verdict, event_verdict, state_verdict
from recall.session.history import History, Sighting


class Judge:
    def __init__(self, sight: Sight, event: Event, history: History) -> None:
        self._sight, self._event, self._history = sight, event, history
        self.verdicts: list[tuple[Match, list[Verdict]]] = []
        """For each place of a rule with a condition, what became of each clause."""
        self.steps_done: list[list[str]] = []
        """The agents and lessons whose missed step this event is."""

    def run(self) -> list[Match]:
        """A prompt is entered first, so that `said` sees it. A call is entered last, as it never sees itself."""
        event, history = self._event, self._history
        history.follow(self._sight.index.watches(), event.host)
        if event.kind == base.PROMPT and event.text and not history.is_twin(event):
            if not event.agent_id:
                history.start_turn()
            self._enter(self._sightings(self._sight))
        matches = self.matches()
        if event.kind == base.BEFORE_CALL:
            self._note_start()
        elif event.kind in base.CALL_ENDS and not event.is_interrupted and not history.is_twin(event):
            self._enter_call()
        if event.tasks and event.kind != base.SUBAGENT_STOP:
            history.note_tasks(event)
        return matches

    def matches(self) -> list[Match]:
        """For each rule, the first place at which its condition holds."""
        event = self._event
        if event.kind in base.STOPS and (event.was_held or self._history.is_busy(event)):
            return []
        standing: dict[int, Match] = {}
        for place in self._sight.places:
            if id(place.rule) not in standing and (match := self._judged(place) if place.rule.needs_history else place):
                standing[id(place.rule)] = match
        return list(standing.values())

    def _judged(self, found: Match) -> Match | None:
        match, clauses = found.copy(), parse_condition(found.rule.only_if)
        is_for_subagents = any(clause.word == "subagent" and not clause.is_negated for clause in clauses)
        if self._event.kind == base.SUBAGENT_STOP and not is_for_subagents:
            return None
        history = self._history_if_it_holds(match, clauses) if clauses else self._history
        if history is None:
            return None
        for clause in clauses:
            if clause.is_negated and clause.is_event and clause.word not in ("said", "failed"):
                self._owe(clause.watch, match)
        self._arm(match, [history.counts.get(clause.since.watch, 0) for clause in clauses if clause.since])
        return match

    def _history_if_it_holds(self, match: Match, clauses: list[Clause]) -> History | None:
        """The history as it is at the match's place, with the earlier commands of the same call."""
        history, place = self._history, self._place(match, self._sight)
        if place.earlier and any(clause.is_event for clause in clauses):
            history = history.after(self._event, self._sightings(self._sight, before=place))
        verdicts = [
            event_verdict(clause, place, history) if clause.is_event else state_verdict(clause, place)
            for clause in clauses
        ]
        self.verdicts.append((match, verdicts))
        match.reason = "; ".join(verdict.words for verdict in verdicts)
        return history if all(verdict.holds for verdict in verdicts) else None

    def _arm(self, match: Match, counts_since: list[int]) -> None:
        rule, history = match.rule, self._history
        match.turn = [history.began, history.turn]
        match.last_activity = max(history.activity.get(self._event.agent_id, 0), history.turn_start) + history.turn
        if rule.rearms == PER_CALL:
            files = sorted({part.path for part in (self._sight.action, *self._sight.action.parts) if part.path})
            match.slot, match.epoch = (
                f"{rule.lesson} call {digest(*files or [self._event.retry_key()])[:8]}",
                match.turn,
            )
        elif rule.rearms != PER_SESSION:
            match.slot = f"{rule.lesson} {digest(rule.only_if)[:8]}"
            match.epoch = [history.began, sum(counts_since)] if counts_since else match.turn

    def _owe(self, watch: str, match: Match) -> None:
        match.names_a_missed_step = True
        owed, debt = self._history.owed.setdefault(watch, []), [self._event.agent_id, match.rule.lesson]
        if debt not in owed:
            owed.append(debt)

    def _note_start(self) -> None:
        """What the end of the call can no longer tell: where it started, and which of its files were missing."""
        sight, event = self._sight, self._event
        if event.is_recorded or not (sight.moves or sight.index.watches_creation):
            return
        created = [match for match in sight.watched() if match.rule.kind == "created"]
        absent = [match.part.file for match in created if match.part and self._place(match, sight).is_new()]
        is_on_this_drive = sight.moves and event.cwd[:1] == sight.project.root[:1]
        folder = os.path.relpath(event.cwd, sight.project.root) if is_on_this_drive else ""
        if folder or created:
            self._history.note_start(event, folder, absent)

    def _enter_call(self) -> None:
        sight, event, start = self._sight, self._event, self._history.take_start(self._event)
        folder = (
            os.path.normpath(os.path.join(sight.project.root, start["folder"])) if start.get("folder") else event.cwd
        )
        if folder != event.cwd:
            sight = Sight(
                sight.index, sight.project, Event(base.BEFORE_CALL, tool=event.tool, input=event.input, cwd=folder)
            )
        self._enter(self._sightings(sight, absent=start.get("absent", [])))

    def _enter(self, seen: list[Sighting]) -> None:
        history, counts = self._history, dict(self._history.counts) if self._history.owed else {}
        history.add(self._event, seen)
        for watch in [watch for watch in history.owed if history.counts.get(watch) != counts.get(watch)]:
            self.steps_done += history.owed.pop(watch)

    def _sightings(self, sight: Sight, before: Place | None = None, absent: list[str] | None = None) -> list[Sighting]:
        """All that the event adds; or with `before`, what the commands ahead of that place have added by then."""
        event, seen = self._event, {}
        for match in sight.watched():
            place = self._place(match, sight)
            step, word = place.step, match.rule.kind
            if before and before.step:
                if not step or step.number >= before.step.number:
                    continue
                has_passed = bool(before.step.passed_before >> step.number & 1)
            else:
                has_passed = event.kind != base.FAILED_CALL and (not step or step.passes_with_call)
            if (event.in_background and word not in ("ran", "used")) or (
                step and step.in_background and word in ("passed", "failed")
            ):
                continue
            if event.kind == base.FAILED_CALL and not step and word not in ("used", "failed"):
                continue
            if word == "created" and not place.is_new(absent or ()):
                continue
            sighting = Sighting(match, step.number if step else 0, place.worktree, has_passed)
            seen[sighting.offset, match.rule.id, sighting.file] = sighting
        return sorted(seen.values(), key=lambda sighting: sighting.offset)

    def _place(self, match: Match, sight: Sight) -> Place:
        steps = sight.intent.steps(sight.index.wrappers) if match.command else []
        return Place(sight.project, self._event, match, steps)
