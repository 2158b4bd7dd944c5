"""Proposes what to merge and what to look at again. It changes nothing.

A merge is proposed only where one card says all that the other does, so it goes by words and needs no model: what only
a model finds alike differs in some word, and that word may be the point.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from recall.memory.card import Card, now
from recall.memory.handle import Memory
from recall.text.json_data import JsonObject
from recall.text.similarity import differences, subjects_of, word_overlap

IDLE_DAYS = 180
_CANDIDATES = 20


class Merge(NamedTuple):
    keep: Card
    other: Card
    similarity: float

    @property
    def command(self) -> str:
        return f"recall memory merge {self.keep.id} {self.other.id}"

    def to_json(self) -> JsonObject:
        cards = {"keep": self.keep.stated(), "other": self.other.stated()}
        return {**cards, "similarity": round(self.similarity, 3), "command": self.command}


class Stale(NamedTuple):
    card: Card
    reason: str

    @property
    def commands(self) -> list[str]:
        return [f"recall memory {verb} {self.card.id}" for verb in ("confirm", "archive")]

    def to_json(self) -> JsonObject:
        return {**self.card.stated(), "reason": self.reason, "commands": self.commands}


class Proposals(NamedTuple):
    merges: list[Merge]
    stale: list[Stale]

    def to_json(self) -> JsonObject:
        return {"merges": [merge.to_json() for merge in self.merges], "stale": [item.to_json() for item in self.stale]}


def hygiene(memory: Memory, project: str | None = None) -> Proposals:
    cards = [memory.as_of_now(card) for card in memory.store.each_card(memory.scope(project))]
    stale = [Stale(card, reason) for card in cards if (reason := _why_stale(card))]
    return Proposals(list(_merges(memory, [card for card in cards if card.status != "stale"])), stale)


def _why_stale(card: Card) -> str:
    if card.status == "stale":
        return f"{card.source_path} has changed or gone" if card.source_path else "it is marked stale"
    is_idle = max(card.created_at, card.last_used, card.last_confirmed) < now(IDLE_DAYS)
    is_shown_unasked = card.pinned or card.triggers or card.tier == "hot"
    return f"not used or confirmed for {IDLE_DAYS} days" if is_idle and not is_shown_unasked else ""


def _merges(memory: Memory, cards: list[Card]) -> Iterator[Merge]:
    """The fullest cards are met first, and of equals the oldest. None that is kept is also merged away."""
    subjects = [subjects_of(card.content) for card in cards]
    kept_with: dict[tuple[str, str], set[int]] = defaultdict(set)
    for number in sorted(range(len(cards)), key=lambda number: -len(subjects[number])):
        card = cards[number]
        # To merge across projects would take a card away from one of them.
        project = memory.keys[0] if card.project in memory.keys else card.project
        holders = sorted((kept_with[project, subject] for subject in subjects[number]), key=len)
        fuller = islice(sorted(set.intersection(*holders)), _CANDIDATES) if holders else ()
        if merge := next(filter(None, (_merge(memory, cards[kept], card) for kept in fuller)), None):
            yield merge
        else:
            for holder in holders:
                holder.add(number)


def _merge(memory: Memory, keep: Card, other: Card) -> Merge | None:
    if memory.location.url and keep.personal != other.personal:
        return None
    were_saved_as_related = keep.id in other.related_to or other.id in keep.related_to
    least = memory.config.related_similarity if were_saved_as_related else memory.config.duplicate_similarity
    similarity = word_overlap(keep.content, other.content)
    if similarity < least or other.claim_key not in ("", keep.claim_key) or keep.disputes(other):
        return None
    return None if differences(keep.content, other.content).conflicts else Merge(keep, other, similarity)
