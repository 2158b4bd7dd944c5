"""What a write answers."""

from collections.abc import Sequence
from typing import NamedTuple

from recall.memory.card import Card
from recall.text.json_data import JsonObject

_ACTIONS = {"saved": "save-insight", "saved_related": "save-insight", "updated_existing": "updated"}
_EXCERPT_LENGTH = 300


class Neighbour(NamedTuple):
    card: Card
    similarity: float
    only_stored: list[str]
    only_new: list[str]
    conflicts: bool
    reordered: bool

    def to_json(self) -> JsonObject:
        content = self.card.content
        return {
            "id": self.card.id,
            "content": content if len(content) <= _EXCERPT_LENGTH else content[: _EXCERPT_LENGTH - 1] + "…",
            "similarity": round(self.similarity, 3),
            "differs": {"stored": self.only_stored[:20], "new": self.only_new[:20]},
            "possible_conflict": self.conflicts,
            "advice": "supersede" if self.conflicts else "merge",
        }


class SaveAnswer(NamedTuple):
    result: str
    """saved, saved_related, updated_existing, ignored or rejected."""
    next_action: str
    card: Card | None = None
    reason: str = ""
    related: Sequence[Neighbour] = ()
    warnings: Sequence[str] = ()
    category: str = ""

    def to_json(self) -> JsonObject:
        return {
            "action": _ACTIONS.get(self.result, self.result),
            "result": self.result,
            "id": self.card and self.card.id,
            "category": self.card.category if self.card else self.category or None,
            "status": self.card and self.card.status,
            "reason": self.reason or None,
            "next_action": self.next_action,
            "related": [neighbour.to_json() for neighbour in self.related],
            "warnings": list(self.warnings),
        }
