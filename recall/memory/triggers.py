"""Cards as rules. Each write that matters leaves a small file beside the store, and the index is built from that."""

import json

from recall.memory.card import Card, Json
from recall.memory.store.base import Store
from recall.memory.store.selection import Selection
from recall.project.files import write_atomically

_FIRING = Selection(statuses=("active", "open", "resolved", "hypothesis"), has_triggers=True)
_LISTED = ("id", "project", "category", "status", "content", "source_path", "source_hash", "triggers", "conflicts_with")


def publish(store: Store, path: str) -> None:
    cards = [_entry(store, card) for card in store.each_card(_FIRING)]
    write_atomically(path, json.dumps({"cards": cards}).encode(), 0o600)
    store.triggers_changed = False


def _entry(store: Store, card: Card) -> Json:
    rivals = store.cards(Selection(claim_key=card.claim_key)) if card.claim_key else []
    newer = {rival.project for rival in rivals if rival.created_at > card.created_at and card.disputes(rival)}
    return {name: getattr(card, name) for name in _LISTED} | {"outdated_in": sorted(newer)}
