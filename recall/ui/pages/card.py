"""One memory: its history, and the changes that can be made to it."""

from collections.abc import Callable, Iterator
from itertools import count, takewhile
from typing import Any

from recall.memory import browse, changes, erasing, pins
from recall.memory.card import Card
from recall.memory.categories import categories
from recall.memory.conflicts import conflicts
from recall.memory.handle import Memory
from recall.model.rule import Rule
from recall.model.trigger import TRIGGER_COLUMNS
from recall.problems import RecallError
from recall.ui.pages.triggers import flaws, with_fitting_on
from recall.ui.rendering import counted
from recall.ui.visit import Caution, Done, Page, Remedy, Visit, changed_meanwhile

_CHANGES: dict[str, tuple[Callable[[Memory, str], Card], str]] = {
    "pin": (pins.pin, "Pinned."),
    "unpin": (pins.unpin, "Unpinned."),
    "confirm": (changes.confirm, "Confirmed."),
    "resolve": (changes.resolve, "Resolved."),
    "archive": (changes.archive, "Archived. It can be restored."),
    "restore": (changes.restore, "Restored."),
}
_PAST = {
    "edit": "edited",
    "pin": "pinned",
    "unpin": "unpinned",
    "confirm": "confirmed",
    "keep both": "kept both",
    "agree": "no longer in conflict",
    "evidence": "given more evidence",
}
_FIELD_WORDS = {"content": "text", "memory_type": "type", "source_path": "file", "claim_key": "claim"}
_LINKS = ("supersedes", "superseded_by", "conflicts_with", "related_to")
"""Lists of ids, which the links below the history say better."""


def show(visit: Visit) -> Page:
    with visit.memory() as memory:
        card = memory.as_of_now(memory.card(visit["id"]))
        family = {member.id: member for member in browse.lineage(memory, card)}
        values = {"card": card, "categories": list(categories(memory.store)), "own_key": memory.keys[0]}
    replaced = [member for member in family.values() if card.id in _successors(member, family)]
    values |= {"replaced": replaced, "successors": [family[id] for id in _successors(card, family)]}
    return Page("card.html", values | {"history": [_in_words(entry) for entry in reversed(card.history)]})


def edit(visit: Visit) -> Done:
    with visit.memory() as memory, memory.writing():
        card = memory.card(visit["id"])
        if card.updated_at != visit["seen"]:
            raise changed_meanwhile("this memory")
        fields: dict[str, object] = {**visit.given("content", "details", "category", "tags")}
        stored = {"project": card.project or "global", "claim_key": card.claim_key, "claim_value": card.claim_value}
        fields |= {name: value for name, value in visit.given(*stored).items() if value != stored[name]}
        card = changes.edit(memory, card.id, fields | {"triggers": list(_triggers(visit, card))})
        cautions = _rivals(memory, card)
    for number, trigger in enumerate(card.triggers):
        for text, remedy in flaws(visit.project, Rule.around(trigger)):
            cells = {f"{name}{number}": cell for name, cell in remedy.fields.items() if name != "id"} if remedy else {}
            cautions.append(Caution(text, remedy and Remedy(remedy.label, "", cells)))
    return Done("Saved.", cautions=cautions)


def supersede(visit: Visit) -> Done:
    with visit.memory() as memory:
        new = changes.supersede(memory, visit["id"], {"content": visit["content"]})
        return Done(f"This memory replaces {visit['id']}.", f"/memories/card?id={new.id}", _rivals(memory, new))


def change(visit: Visit) -> Done:
    if visit["op"] not in _CHANGES:
        raise RecallError(f"op is one of {', '.join(_CHANGES)}")
    function, message = _CHANGES[visit["op"]]
    with visit.memory() as memory:
        return Done(message, cautions=_rivals(memory, function(memory, visit["id"])))


def merge(visit: Visit) -> Done:
    with visit.memory() as memory:
        card = changes.merge(memory, visit["id"], [visit["other"]])
    return Done("Merged into this memory.", f"/memories/card?id={card.id}")


def delete(visit: Visit) -> Done:
    with visit.memory() as memory:
        family = browse.lineage(memory, memory.card(visit["id"]))
        erased = erasing.erase(memory, visit["id"])
        left = [member for member in family if memory.store.get(member.id)]
    cautions = [
        Caution(f"Another version is still on record: “{it.summary}”", Remedy("Open it", f"/memories/card?id={it.id}"))
        for it in left
    ]
    also = f" and {counted(len(erased.also), 'earlier version')} with the same text" if erased.also else ""
    message = f"Deleted, with its history{also}. Backups, exports and the audit log are as they were."
    return Done(message, "/memories", cautions)


def _triggers(visit: Visit, card: Card) -> Iterator[dict[str, str]]:
    """A cell that the form lacks stays as it is."""
    for number in takewhile(lambda number: f"pattern{number}" in visit.fields, count()):
        stored = card.triggers[number].cells() if number < len(card.triggers) else {}
        given = {name: visit[f"{name}{number}"] for name in TRIGGER_COLUMNS if f"{name}{number}" in visit.fields}
        if given["pattern"]:
            yield with_fitting_on(visit.project, stored | given)


def _rivals(memory: Memory, card: Card) -> list[Caution]:
    pairs = (pair for pair in conflicts(memory) if card.id in (pair.older.id, pair.newer.id))
    return [Caution("It may contradict another memory", Remedy("Settle it", "/review#conflicts"))] if any(pairs) else []


def _successors(card: Card, family: dict[str, Card]) -> list[str]:
    """What replaced it, and what replaced that. Age says nothing, as the older of two can win a conflict."""
    ids: list[str] = []
    while card.superseded_by in family and card.superseded_by not in ids:
        card = family[card.superseded_by]
        ids.append(card.id)
    return ids


def _in_words(entry: dict[str, Any]) -> tuple[str, str, list[str]]:
    """What happened, when, and how things stood before."""
    op, was = entry["op"], entry["was"]
    if op in ("supersede", "merge"):
        what = "replaced another" if "supersedes" in was else "was replaced"
    else:
        what = _PAST.get(op, f"{op}d" if op in _CHANGES else op)
    skipped = (*_LINKS, "summary") if "content" in was else _LINKS
    return what, entry["at"], [_earlier(name, value) for name, value in was.items() if name not in skipped]


def _earlier(name: str, value: Any) -> str:
    words = _FIELD_WORDS.get(name, name.replace("_", " "))
    if isinstance(value, bool):
        return f"It was {words}." if value else f"It was not {words}."
    if isinstance(value, list):
        items = (item.get("pattern", "") if isinstance(item, dict) else str(item) for item in value)
        return f"The {words} were: {', '.join(items) or 'none'}"
    if name == "project":
        value = value or "global"
    return f"It had no {words}." if value in ("", None) else f"The {words} was: {value}"
