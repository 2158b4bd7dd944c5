"""A lesson once it is read: what is cached, listed and turned into rules."""

from itertools import chain, repeat
from typing import NamedTuple

from recall.model.rule import POSSIBLY_RELATED, Rule
from recall.model.trigger import Trigger
from recall.problems import Problem
from recall.sources.rules import make_rule


class Lesson(NamedTuple):
    source: str
    """The file, from the project's root."""
    line: int
    kind: str
    title: str
    rule: str
    """The excerpt that a note shows."""
    triggers: tuple[Trigger, ...] = ()
    ids: tuple[str, ...] = ()
    """For each trigger, an id where an earlier lesson of the file has the same trigger and so the derived id."""
    home: str = ""
    statement: str = ""
    """The id of the statement that it is, by which an accepted draft replaces its guesses."""
    subjects: int = 0
    """How many of the triggers, from the last, are only what it is about, and no wrong way that it names."""

    @property
    def id(self) -> str:
        """The hash that its rules share. It lasts while the file and the excerpt do, wherever the lesson moves."""
        return self.rule_for(Trigger("any", "any")).lesson

    def rules(self) -> list[Rule]:
        return [
            self.rule_for(trigger, id) for trigger, id in zip(self.triggers, chain(self.ids, repeat("")), strict=False)
        ]

    def rule_for(self, trigger: Trigger, id: str = "") -> Rule:
        is_a_subject = trigger in self.triggers[len(self.triggers) - self.subjects :]
        kind = f"{self.kind}, {POSSIBLY_RELATED}" if is_a_subject else self.kind
        cells = {**trigger.cells(), "kind": kind, "source": f"{self.source}:{self.line}", "rule": self.rule}
        return make_rule(cells | {"id": id}, derived=True, home=self.home)


class Reading(NamedTuple):
    lessons: list[Lesson]
    problems: list[Problem]
