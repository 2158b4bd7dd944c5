"""Pairs of current cards that disagree, or may."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from recall.memory import changes
from recall.memory.card import GLOBAL, Card, Json
from recall.memory.handle import Memory
from recall.memory.store.selection import Selection
from recall.problems import RecallError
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

    def to_json(self) -> Json:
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
    by_key = defaultdict(list)
    for card in memory.store.cards(scope._replace(has_claim=True)):
        by_key[card.claim_key].append(card)
    for older, newer in (pair for cards in by_key.values() for pair in combinations(cards, 2)):
        share_a_project = scope.projects or GLOBAL in (older.project, newer.project) or older.project == newer.project
        is_settled = any(entry["op"] == _EXCEPTION.format(older.id) for entry in newer.history)
        if share_a_project and not is_settled and newer.disputes(older):
            yield Conflict(older, newer)


def _possible_conflicts(memory: Memory, scope: Selection) -> Iterator[Conflict]:
    for newer in memory.store.cards(scope._replace(has_conflicts=True)):
        yield from (Conflict(older, newer) for older in memory.store.cards(Selection(ids=newer.conflicts_with)))
