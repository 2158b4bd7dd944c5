"""Listing cards as a reader should see them."""

from collections.abc import Sequence

from recall.memory.card import CURRENT, KNOWLEDGE, MEMORY_TYPES, STATUSES, TIERS, Card
from recall.memory.categories import category_name
from recall.memory.handle import Memory
from recall.memory.store.selection import Selection
from recall.problems import RecallError, did_you_mean


def select(
    memory: Memory,
    *,
    project: str | None = None,
    category: str | None = None,
    memory_type: str | None = None,
    tiers: Sequence[str] | None = None,
    statuses: Sequence[str] | None = None,
    pinned: bool | None = None,
) -> Selection:
    """A selection from the filters that a person gives. By default, the current cards in scope."""
    return memory.scope(project)._replace(
        categories=[category_name(category)] if category else None,
        memory_types=_among("memory type", [memory_type], MEMORY_TYPES) if memory_type else None,
        tiers=_among("tier", tiers or TIERS, (*TIERS, KNOWLEDGE)),
        statuses=_among("status", statuses or CURRENT, STATUSES),
        pinned=pinned,
    )


def list_cards(memory: Memory, selection: Selection, limit: int = 2**31, offset: int = 0) -> list[Card]:
    """The selected cards, the newest first."""
    wanted = set(selection.statuses or STATUSES)
    if wanted >= set(CURRENT) or wanted.isdisjoint(CURRENT):
        return [memory.as_of_now(card) for card in memory.store.cards(selection, "newest", limit, offset)]
    # Which cards are stale is known only once their files have been looked at.
    anchored = memory.store.cards(selection._replace(statuses=[*wanted, *CURRENT], has_source=True))
    cards = memory.store.cards(selection._replace(has_source=False), "newest", limit + offset)
    cards += [card for card in map(memory.as_of_now, anchored) if card.status in wanted]
    return sorted(cards, key=lambda card: card.created_at, reverse=True)[offset : offset + limit]


def lineage(memory: Memory, card: Card) -> list[Card]:
    """Every card that this one replaced or was replaced by, and itself, the oldest first."""
    family, waiting = {card.id: card}, [card]
    while waiting:
        member = waiting.pop()
        for id in {*member.supersedes, member.superseded_by} - family.keys():
            if relative := memory.store.get(id):
                family[id] = relative
                waiting.append(relative)
    return sorted(family.values(), key=lambda member: member.created_at)


def _among(what: str, words: Sequence[str], choices: Sequence[str]) -> list[str]:
    for word in words:
        if word not in choices:
            raise RecallError(f"unknown {what} {word[:40]!r}; {did_you_mean(word, list(choices))}")
    return list(words)
