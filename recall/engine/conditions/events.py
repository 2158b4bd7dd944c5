"""The clauses that ask what has happened earlier in the session. The history keeps what they need."""

from collections.abc import Collection
from typing import NamedTuple

from recall.engine.conditions.clause import Clause, ClauseAnswer, ClauseKind
from recall.engine.conditions.context import MatchContext
from recall.engine.history import EntryEffect, History
from recall.model.event import EventKind


class Occurrence(NamedTuple):
    """What is known of a prompt, call or command in which a watch has found its pattern."""

    context: MatchContext
    has_passed: bool
    absent: Collection[str] = ()
    """The files that were missing when the call started."""

    @property
    def call_failed(self) -> bool:
        return self.context.event.kind == EventKind.FAILED_CALL

    @property
    def has_ended(self) -> bool:
        step = self.context.step
        return not (self.context.event.in_background or (step and step.in_background))


class EventClause(ClauseKind):
    past = ("", "")
    """How to say that it has happened, and that it has not."""
    per_worktree = per_agent = False
    """Whether it counts only where, or for whom, it happened."""
    is_a_step = True
    """Whether an agent can make up for its absence."""
    needs_the_start = False
    """Whether the end of a call is too late to tell."""

    def effect(self, seen: Occurrence) -> EntryEffect:
        return EntryEffect.COUNT

    def key(self, watch: str, context: MatchContext) -> str:
        worktree, agent = context.worktree if self.per_worktree else "", context.event.agent_id * self.per_agent
        return f"{self.word} {watch} {worktree} {agent}"

    def answer(self, clause: Clause, context: MatchContext, history: History) -> ClauseAnswer:
        start, opening, window = 0, "", "in this session"
        if clause.is_this_turn:
            start, window = history.turn_start, "in this turn"
        elif since := clause.since:
            kind = EVENTS[since.word]
            if (since_key := kind.key(since.watch, context)) not in history.numbers:
                return ClauseAnswer(None, kind._told(since, False) + " as far as is known")
            start, window = history.numbers[since_key][-1], "since"
            opening = kind._told(since, True, history.files.get(since_key, "")) + ", and "
        key = self.key(clause.watch, context)
        is_so = sum(number > start for number in history.numbers.get(key, ())) >= clause.times
        if not (is_so or history.knows(clause.watch, start)):
            return ClauseAnswer(None, f"it is not known whether {self._told(clause, True)}")
        times = f" {clause.times} times" if clause.times > 1 else ""
        file = history.files.get(key, "") if is_so and not times else ""
        return ClauseAnswer(is_so, f"{opening}{self._told(clause, is_so, file)}{times} {window}")

    def _told(self, clause: Clause, is_so: bool, file: str = "") -> str:
        return self.past[not is_so].format(file or " | ".join(clause.choices))


class Ran(EventClause):
    word, takes, triggers, per_worktree = "ran", "a command", ("command",), True
    past = ("`{}` has run", "`{}` has not run")


class Passed(Ran):
    word, past = "passed", ("`{}` has passed", "`{}` has not passed")

    def effect(self, seen: Occurrence) -> EntryEffect:
        return _counts_if(seen.has_ended and seen.has_passed)


class Failed(Ran):
    word, past = "failed", ("`{}` has failed", "`{}` has not failed")
    per_agent, is_a_step = True, False

    def read_as(self, choice: str) -> tuple[str, ...]:
        return ("command",) if " " in choice else ("command", "tool")

    def effect(self, seen: Occurrence) -> EntryEffect:
        if seen.has_ended and seen.has_passed:
            return EntryEffect.CLEAR
        return _counts_if(seen.has_ended and seen.call_failed)


class Edited(EventClause):
    word, takes, triggers, per_worktree = "edited", "a glob", ("path",), True
    past = ("{} was edited", "{} was not edited")

    def effect(self, seen: Occurrence) -> EntryEffect:
        """A shell call that failed may still have touched the file. A file tool that failed has not."""
        return _counts_if(not seen.context.event.in_background and (bool(seen.context.step) or not seen.call_failed))


class Created(Edited):
    word, past, needs_the_start = "created", ("{} was created", "{} was not created"), True

    def effect(self, seen: Occurrence) -> EntryEffect:
        return super().effect(seen) if seen.context.is_new(seen.absent) else EntryEffect.NOTHING


class Read(Edited):
    word, triggers, past = "read", ("read",), ("{} was read", "{} was not read")
    per_worktree, per_agent = False, True


class Used(EventClause):
    word, takes, triggers, takes_one_word = "used", "a tool or skill", ("tool",), True
    past = ("{} was used", "{} was not used")


class Said(EventClause):
    word, takes, triggers, takes_free_text = "said", "some words", ("prompt",), True
    past, is_a_step = ("the user said “{}”", "the user has not said “{}”"), False


EVENTS = {kind.word: kind for kind in (Ran(), Passed(), Failed(), Edited(), Created(), Read(), Used(), Said())}


def _counts_if(is_so: bool) -> EntryEffect:
    return EntryEffect.COUNT if is_so else EntryEffect.NOTHING
