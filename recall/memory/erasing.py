"""Deleting a card for good, with the copies of its text that recall itself has made."""

import os
from contextlib import closing
from typing import Any, NamedTuple

from recall.memory.browse import lineage
from recall.memory.card import Card, now
from recall.memory.handle import Memory, own_store
from recall.memory.location import Location
from recall.memory.store.base import Store
from recall.memory.store.sqlite import SqliteStore
from recall.project.layout import OWN_STORE
from recall.project.state import CACHE_PREFIX
from recall.text.normal_form import normalised

ERASED = "[erased]"
_SHORTEST_QUOTE = 12  # A shorter text is erased only where it stands alone, as it may be part of anything.


class Erased(NamedTuple):
    card: Card
    also: list[str]
    """The ids of earlier versions that held the same text, and went with it."""
    kept: list[str]
    """The ids of the other cards that it had replaced. They say something else, so only the user can judge them."""

    @property
    def advice(self) -> str:
        commands = ", ".join(f"`recall memory delete {id}`" for id in self.kept)
        return commands and f"It had replaced other text, which stays until you run {commands}."


def erase(memory: Memory, id: str) -> Erased:
    """Deletes a card, and its text from the bytes of the store. Backups and the audit log are not touched."""
    with memory.writing(), own_store(memory) as own:
        card = memory.card(id)
        relatives = [member for member in lineage(memory, card) if member.id != card.id]
        replaced = _replaced_by(card, relatives)
        also = [old.id for old in replaced if _holds(old.content, card.content)]
        gone = {card.id, *also}
        texts = {card.content, *(entry["was"].get("content", card.content) for entry in card.history)}
        memory.store.remove(gone)
        for member in relatives:
            if member.id not in gone:
                _unlink(memory.store, member, gone, texts)
        _erase_from_proposals(own, gone, texts)
    for home in memory.project.homes:  # A trigger that was edited away may still be in an index.
        for name in home.state.names():
            if name.startswith(CACHE_PREFIX):
                home.state.remove(name)
    memory.store.scrub()
    if memory.location.url:
        with own_store(memory) as own:
            own.scrub()
    _erase_original(memory, card.id)
    return Erased(card, also, [old.id for old in replaced if old.id not in gone])


def _replaced_by(card: Card, relatives: list[Card]) -> list[Card]:
    found = [card]
    for successor in found:
        found += [old for old in relatives if old.superseded_by == successor.id and old not in found]
    return found[1:]


def _holds(text: str, quote: str) -> bool:
    text, quote = normalised(text), normalised(quote)
    return text == quote or (len(quote) >= _SHORTEST_QUOTE and quote in text)


def _unlink(store: Store, card: Card, gone: set[str], texts: set[str]) -> None:
    card.supersedes = [id for id in card.supersedes if id not in gone]
    card.superseded_by = "" if card.superseded_by in gone else card.superseded_by
    card.history = [entry | {"was": _without(entry["was"], texts)} for entry in card.history]
    card.updated_at = now()
    store.put(card)


def _erase_from_proposals(store: Store, gone: set[str], texts: set[str]) -> None:
    """The proposal stays, so that it is not made again. What the user said is also in the records that led to it."""
    with store.transaction():
        origins = [record for record in store.records("proposal") if record.data.get("accepted_as") in gone]
        for record in origins:
            texts = texts | {record.data["rule"], *(item.get("said") for item in record.data["evidence"])}
        for record in store.records(None) if origins else ():
            data = _without(record.data, set(filter(None, texts)))
            if data != record.data:
                store.put_record(record._replace(data=data))


def _without(value: Any, texts: set[str]) -> Any:
    if isinstance(value, dict):
        return {name: _without(item, texts) for name, item in value.items()}
    if isinstance(value, list):
        return [_without(item, texts) for item in value]
    if isinstance(value, str) and any(_holds(value, text) or _is_excerpt(value, text) for text in texts):
        return ERASED
    return value


def _is_excerpt(value: str, text: str) -> bool:
    """Such as a summary. One word is more likely an id, a path or a project's key."""
    return " " in value and _holds(text, value)


def _erase_original(memory: Memory, id: str) -> None:
    """`init --local-store` leaves in the user store the cards that it copied."""
    user = Location(os.path.join(memory.project.user_home.folder, OWN_STORE + ".db"))
    if user.own_file != memory.location.own_file and os.path.exists(user.own_file):
        with closing(SqliteStore(user.own_file)) as store:
            if store.get(id):
                erase(Memory(memory.project, memory.config, user, store), id)
