"""Cards as the agent reads them. It pays for each character."""

from recall.memory.card import Card
from recall.memory.retrieval.ranking import Found
from recall.text.json_data import JsonObject

_BOOKKEEPING = (
    "personal", "source_session", "source_hash", "created_at", "last_confirmed", "last_used", "uses", "related_to",
    "decision_ids",
)  # fmt: skip
_LONG_TEXTS = ("content", "details", "reasoning", "full_text")
_TEXT_BUDGET = 20_000
_SHORTEST_CUT = 400


def shown(card: Card, room: int = _TEXT_BUDGET) -> JsonObject:
    """A card as a model sees it, without what is empty or says nothing new. A text longer than `room` is cut."""
    view = {name: value for name, value in card.stated().items() if name not in _BOOKKEEPING}
    view["updated_at"] = card.updated_at[:10]
    if card.summary.rstrip("…") in card.content:
        view.pop("summary", None)
    if not card.source_line:
        del view["source_line"]
    return view | {name: view[name][:room] + "…" for name in _LONG_TEXTS if len(view.get(name, "")) > room}


def room_among(count: int) -> int:
    return max(_TEXT_BUDGET // max(count, 1), _SHORTEST_CUT)


def results(found: Found) -> JsonObject:
    room = room_among(len(found.hits))
    return found.to_json() | {"results": [shown(hit.card, room) | {"score": round(hit.score, 3)} for hit in found.hits]}


def changed(op: str, card: Card) -> JsonObject:
    return {"op": op, **{name: getattr(card, name) for name in ("id", "status", "tier", "pinned")}}
