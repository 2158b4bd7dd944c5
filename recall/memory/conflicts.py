"""Pairs of current cards that disagree, or may."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from recall.memory import changes
from recall.memory.card import GLOBAL, Card
from recall.memory.handle import Memory
from recall.memory.store.selection import Selection
from recall.problems import RecallError
from recall.text.json_data import JsonObject
from recall.text.similarity import differences

KEEP = ("older", "newer", "both")
_EXCEPTION = "exception to {}"


class Conflict(NamedTuple):
    older: Card
    newer: Card

    @property
    def is_certain(self) -> bool:
        return self.newer.disputes(self.older)

    @property
    def may_keep_both(self) -> bool:
        """Of two values for a claim, only a project's newer one can stand beside a global one, as an exception."""
        return not self.is_certain or self.older.project == GLOBAL != self.newer.project

    def to_json(self) -> JsonObject:
        found = differences(self.older.content, self.newer.content)
        return {
            "kind": "claim" if self.is_certain else "possible",
            "ids": [self.older.id, self.newer.id],
            "claim_key": self.newer.claim_key if self.is_certain else None,
            "older": self.older.stated(),
            "newer": self.newer.stated(),
            "differs": {"older": found.only_stored, "newer": found.only_new},
        }


def conflicts(memory: Memory, project: str | None = None) -> list[Conflict]:
    """Clashing claims first, then cards whose wording differs in a number, a negation or a replaced word."""
    scope = memory.scope(project)
    pairs = [*_claim_conflicts(memory, scope), *_possible_conflicts(memory, scope)]
    return list({(pair.older.id, pair.newer.id): pair for pair in pairs}.values())


def settle(memory: Memory, one_id: str, other_id: str, keep: str) -> Card:
    """Keep the newer, the older or both. A card that is not kept is superseded by the other."""
    with memory.writing():
        older, newer = sorted(map(memory.current_card, (one_id, other_id)), key=lambda card: card.created_at)
        if keep not in KEEP:
            raise RecallError(f"keep one of {', '.join(KEEP)}")
        if keep != "both":
            loser, winner = (older, newer) if keep == "newer" else (newer, older)
            return changes.supersede_by(memory, loser.id, winner.id)
        if not Conflict(older, newer).may_keep_both:
            raise RecallError(f"{newer.claim_key} cannot have both values; keep one, or edit a card's claim key")
        if newer.disputes(older):
            return memory.revise(newer, _EXCEPTION.format(older.id))
        if newer.id in older.conflicts_with:
            older, newer = newer, older
        return memory.revise(newer, "keep both", conflicts_with=[id for id in newer.conflicts_with if id != older.id])


def _claim_conflicts(memory: Memory, scope: Selection) -> Iterator[Conflict]:
    """Each card is paired with the newest that disputes it, so a key has fewer pairs than cards."""
    # The newest card of each value, by key and project. None stands for all projects.
    newest: dict[tuple[str, str | None], dict[object, Card]] = defaultdict(dict)
    found = []
    for older in memory.store.cards(scope._replace(has_claim=True), "newest"):
        if older.status == "resolved":
            continue
        key, value = older.claim_key, older.claim_value.lower()
        places = [None] if scope.projects or older.project == GLOBAL else [older.project, GLOBAL]
        rivals = (card for place in places for card in newest[key, place].values() if card.disputes(older))
        if newer := next((card for card in rivals if not _is_exception(card, older)), None):
            found.append(Conflict(older, newer))
        newest[key, older.project].setdefault(value, older)
        newest[key, None].setdefault((older.project, value), older)
    return reversed(found)


def _is_exception(newer: Card, older: Card) -> bool:
    return any(entry["op"] == _EXCEPTION.format(older.id) for entry in newer.history)


def _possible_conflicts(memory: Memory, scope: Selection) -> Iterator[Conflict]:
    for card in memory.store.cards(scope._replace(has_conflicts=True)):
        for rival in memory.store.cards(Selection(ids=card.conflicts_with)):
            yield Conflict(*sorted((rival, card), key=lambda one: one.created_at))
