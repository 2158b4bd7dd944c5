"""When a lesson is shown, apart from the lesson: the one form for cards, Markdown and proposals."""

from collections.abc import Mapping
from typing import NamedTuple

from recall.matching.rule import Rule


class Trigger(NamedTuple):
    """The columns of a rule that say when it fires."""

    pattern: str = ""
    on: str = "any"
    unless: str = ""
    paths: str = ""
    only_if: str = ""
    rearm: str = ""

    @classmethod
    def of(cls, rule: Rule) -> "Trigger":
        return cls(*(getattr(rule, name) for name in cls._fields))

    @classmethod
    def from_json(cls, cells: Mapping[str, str]) -> "Trigger":
        return cls(**{name: cells[name] for name in cls._fields if cells.get(name)})

    def to_json(self) -> dict[str, str]:
        """The first three always, and the others where they are set."""
        return {name: cell for place, (name, cell) in enumerate(self._asdict().items()) if cell or place < 3}

    def as_rule(self) -> Rule:
        return Rule(kind="", source="", rule="", **self._asdict())

    def limits(self) -> str:
        """All but the pattern and `on`, in words."""
        labels = {"paths": "in", "unless": "unless", "only_if": "only if", "rearm": "again each"}
        return ", ".join(f"{label} {cell}" for name, label in labels.items() if (cell := getattr(self, name)))
