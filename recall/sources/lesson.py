"""A lesson once it is read: what is cached, listed and turned into rules."""

from typing import NamedTuple

from recall.matching.rule import Rule
from recall.problems import Problem
from recall.sources.rules import make_rule


class Trigger(NamedTuple):
    pattern: str
    on: str
    unless: str = ""
    paths: str = ""
    id: str = ""
    """Set only where an earlier lesson of the file has the same trigger, and so the id that it would derive."""


class Lesson(NamedTuple):
    source: str
    """The file, from the project's root."""
    line: int
    kind: str
    title: str
    rule: str
    """The excerpt that a note shows."""
    triggers: tuple[Trigger, ...] = ()

    @property
    def id(self) -> str:
        """The hash that its rules share. It lasts while the file and the excerpt do, wherever the lesson moves."""
        return self.rule_for(Trigger("any", "any")).lesson

    def rules(self) -> list[Rule]:
        return list(map(self.rule_for, self.triggers))

    def rule_for(self, trigger: Trigger) -> Rule:
        cells = {**trigger._asdict(), "kind": self.kind, "source": f"{self.source}:{self.line}", "rule": self.rule}
        return make_rule(cells, derived=True)


class Reading(NamedTuple):
    lessons: list[Lesson]
    problems: list[Problem]
