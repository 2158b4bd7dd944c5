"""Decides which imported cards are new or later versions, writes those, and counts what it did."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from recall.memory import categories, projects
from recall.memory.card import FIELD_NAMES, GLOBAL, Card
from recall.memory.handle import Memory
from recall.memory.store.selection import EVERYTHING
from recall.memory.transfer.entry import ImportedEntry, derived_id
from recall.memory.transfer.values import LINKS
from recall.problems import Problem
from recall.text.json_data import JsonObject


@dataclass
class Imported:
    imported: int = 0
    updated: int = 0
    already_there: int = 0
    records: int = 0
    rejected: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    """How a memory that was let in differs from its original."""
    elsewhere: list[str] = field(default_factory=list)
    """The other projects that gained memories."""

    def to_json(self) -> JsonObject:
        return vars(self) | {name: [found._asdict() for found in getattr(self, name)] for name in ("rejected", "notes")}


class Batches:
    def __init__(self, memory: Memory, report: Imported) -> None:
        self._memory, self._report = memory, report
        self._stored: dict[str, Card] = {}
        self._unwritten: dict[str, Card] = {}
        self._renamed: dict[str, str] = {}
        self._projects = {*memory.keys, GLOBAL}

    def write(self, batch: Sequence[tuple[ImportedEntry, Card]]) -> None:
        with self._memory.writing():
            self.weigh(batch)
            self._put(list(self._unwritten.values()))
        self._unwritten.clear()

    def weigh(self, batch: Sequence[tuple[ImportedEntry, Card]]) -> None:
        """Report what `write` would do."""
        stored = self._memory.store.cards(EVERYTHING._replace(ids=[card.id for _, card in batch]))
        self._stored = {card.id: card for card in stored}
        for entry, card in batch:
            card = self._relinked(card)
            if known := self._claim_id(card, entry):
                self._compare(entry, known, card)
            else:
                self._add(card)

    def _claim_id(self, card: Card, entry: ImportedEntry) -> Card | None:
        """The same memory, if it is known. The card gets another id if a different memory has its own."""
        given = card.id
        while known := self._unwritten.get(card.id) or self._stored.get(card.id):
            if are_one_memory(known, card):
                return known
            card.id = self._renamed[given] = derived_id(card.id, card.content)
            self._stored |= {card.id: stored} if (stored := self._memory.store.get(card.id)) else {}
        if card.id != given and not entry.row:
            self._report.notes.append(entry.problem(f"another memory has the id {given}, so this one is {card.id}"))
        return None

    def _add(self, card: Card) -> None:
        self._unwritten[card.id] = card
        self._report.imported += 1
        if card.project not in self._projects:
            self._projects.add(card.project)
            self._report.elsewhere.append(card.project)

    def _compare(self, entry: ImportedEntry, known: Card, card: Card) -> None:
        if is_later_version(known, card):
            self._unwritten[card.id] = card
            self._report.updated += 1
            return
        self._report.already_there += 1
        if have_diverged(known, card):
            self._report.notes.append(entry.problem(f"{card.id} has another text here, which stays"))

    def _relinked(self, card: Card) -> Card:
        if not self._renamed:
            return card
        links: JsonObject = {name: [self._renamed.get(id, id) for id in getattr(card, name)] for name in LINKS}
        return replace(card, **links, superseded_by=self._renamed.get(card.superseded_by, card.superseded_by))

    def _put(self, cards: list[Card]) -> None:
        store, key = self._memory.store, self._memory.keys[0]
        for name in {card.category for card in cards}:
            categories.ensure(store, name)
        if any(card.project == key for card in cards):
            projects.remember_folder(self._memory, key)
        store.add_all([card for card in cards if card.id not in self._stored])
        for card in cards:
            if card.id in self._stored:
                store.put(card)


_INCIDENTAL = ("created_at", "updated_at", "last_used", "uses", "tier", "author", "project", "personal")
_SUBSTANCE = FIELD_NAMES.difference(_INCIDENTAL)


def are_one_memory(stored: Card, new: Card) -> bool:
    """Otherwise two files have used one id, such as 1, for different things."""
    is_revised = stored.created_at == new.created_at and stored.updated_at != new.updated_at
    return is_revised or not _texts(stored).isdisjoint(_texts(new))


def is_later_version(stored: Card, new: Card) -> bool:
    """Whether the new card has moved on from the stored one, so that nothing is lost by taking it."""
    if stored.history:
        return stored.history[-1] in new.history[:-1]
    is_retired = stored.is_current and not new.is_current
    is_newer = new.created_at == stored.created_at and new.updated_at > stored.updated_at
    return (is_retired or is_newer) and any(getattr(stored, name) != getattr(new, name) for name in _SUBSTANCE)


def have_diverged(stored: Card, new: Card) -> bool:
    """Whether the new card has a text that the stored one never had."""
    return new.content not in _texts(stored)


def _texts(card: Card) -> set[str]:
    return {card.content, *(change["was"].get("content", card.content) for change in card.history)}
