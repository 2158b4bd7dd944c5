"""Pins: short directives that lead the context of every session."""

from typing import NamedTuple

from recall.memory.card import Card
from recall.memory.handle import Memory
from recall.memory.write.gate import check_length

_NAMED = 3


class PinBudget(NamedTuple):
    pins: list[Card]
    used: int
    budget: int

    @property
    def advice(self) -> str:
        """What to unpin, once pins take more than half of the budget."""
        if self.used * 2 <= self.budget:
            return ""
        longest = sorted(self.pins, key=lambda card: (card.importance, -len(card.content)))[:_NAMED]
        ids = ", ".join(card.id for card in longest)
        return f"pins take {self.used} of the {self.budget} characters of context; unpin or shorten {ids}"


def pin(memory: Memory, id: str) -> Card:
    with memory.writing():
        card = memory.current_card(id)
        check_length(memory, card.content)
        return card if card.pinned else memory.revise(card, "pin", pinned=True, tier="hot")


def unpin(memory: Memory, id: str) -> Card:
    """Unpins a card. It goes back to warm, or it would still open every session as a hot card."""
    with memory.writing():
        card = memory.card(id)
        return memory.revise(card, "unpin", pinned=False, tier="warm") if card.pinned else card


def pin_budget(memory: Memory) -> PinBudget:
    pins = memory.store.cards(memory.scope()._replace(pinned=True))
    return PinBudget(pins, sum(len(card.content) for card in pins), memory.config.context_budget)
