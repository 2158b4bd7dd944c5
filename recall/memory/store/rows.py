"""How a card is laid out in a table: whole, as JSON, beside the columns that queries need."""

import json
import re
from hashlib import sha256

from recall.memory.card import TRAITS, Card
from recall.text.json_data import from_json
from recall.text.normal_form import normalised
from recall.text.terms import spaced

_COPIED = (
    "id", "project", "category", "memory_type", "status", "tier", "importance", "claim_key", "claim_value",
    "preference_key", "source_path", "source_hash", "author", "created_at", "updated_at", "content", "summary",
)  # fmt: skip
_SEARCHED = [name for name, traits in TRAITS.items() if traits.searched]


def fingerprint(content: str) -> str:
    return sha256(normalised(content).encode(errors="replace")).hexdigest()[:32]


def columns(card: Card) -> dict[str, object]:
    return {
        **{name: getattr(card, name) for name in _COPIED},
        "pinned": int(card.pinned),
        "personal": int(card.personal),
        "has_triggers": int(bool(card.triggers)),
        "has_conflicts": int(bool(card.conflicts_with)),
        "fingerprint": fingerprint(card.content),
        "touched_at": max(card.created_at, card.last_used, card.last_confirmed),
    }


def document(card: Card) -> str:
    stated = {name: value for name, value in card.to_json().items() if value not in ("", [])}
    return json.dumps(stated | card.unknown, ensure_ascii=False)


def card_of(saved: str) -> Card:
    return Card.from_json(from_json(saved))


def searched_text(card: Card) -> str:
    summary = "" if card.summary.rstrip("…") in card.content else card.summary
    values = [getattr(card, name) for name in _SEARCHED]
    parts = [value if isinstance(value, str) else "\n".join(value) for value in values]
    text = "\n".join(filter(None, [*parts, summary]))
    return spaced("\n".join([text, *_pieces_of_identifiers(text)]))


def _pieces_of_identifiers(text: str) -> list[str]:
    """So that "timeout" finds `waitForTimeout`."""
    mixed = dict.fromkeys(word for word in re.findall(r"[A-Za-z]{4,}", text) if not word[1:].islower())
    pieces = (re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", word) for word in mixed)
    return [" ".join(found) for found in pieces if len(found) > 1]
