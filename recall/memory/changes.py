"""Changes to cards that exist. Each returns the card as it then is, and raises RecallError to refuse."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from recall.matching import index_file
from recall.memory import categories
from recall.memory.card import GLOBAL, RETIRED, Card, Json, new_id, now
from recall.memory.handle import Memory
from recall.memory.location import Location
from recall.memory.provenance import file_hash
from recall.memory.store.sqlite import SqliteStore
from recall.memory.write.fields import checked, first_sentence
from recall.memory.write.gate import anchored, check_whole, project_key
from recall.problems import RecallError

_JOINED = ("tags", "triggers", "evidence", "caveats", "decision_ids")
_OF_THE_OLD_TEXT: Json = {
    "details": "", "evidence": [], "reasoning": "", "caveats": [], "full_text": "", "decision_ids": [],
    "claim_key": "", "claim_value": "", "source_path": "", "source_hash": "", "related_to": [], "conflicts_with": [],
    "history": [], "last_confirmed": "", "last_used": "", "uses": 0, "updated_at": "", "status": "active",
}  # fmt: skip


def edit(memory: Memory, id: str, given: Mapping[str, object]) -> Card:
    """Change the fields that are given and not None."""
    fields = checked(given, memory.config)
    if not fields:
        raise RecallError("nothing to change; give at least one field")
    if fields.get("status") == "superseded":
        raise RecallError("a card is superseded by another; use supersede")
    with memory.writing():
        card = memory.card(id)
        fields = _completed(memory, card, fields)
        check_whole(memory, replace(card, **fields))
        return memory.revise(card, "edit", **fields)


def confirm(memory: Memory, id: str) -> Card:
    """It is still true: no longer stale or a hypothesis, and hot."""
    with memory.writing():
        return confirmed(memory, memory.current_card(id))


def confirmed(memory: Memory, card: Card, **more: object) -> Card:
    """`confirm`, for a caller that is already writing."""
    changes: Json = {"last_confirmed": now(), "tier": "hot"}
    if card.status in ("stale", "hypothesis"):
        changes["status"] = "active"
    if memory.as_of_now(card) is not card:
        changes["source_hash"] = file_hash(memory.project.root, card.source_path)
        changes["source_path"] = card.source_path if changes["source_hash"] else ""
    return memory.revise(card, "confirm", **changes | more)


def resolve(memory: Memory, id: str) -> Card:
    with memory.writing():
        return memory.revise(memory.current_card(id), "resolve", status="resolved")


def archive(memory: Memory, id: str) -> Card:
    with memory.writing():
        return memory.revise(memory.card(id), "archive", status="archived")


def restore(memory: Memory, id: str) -> Card:
    """Bring back an archived or superseded card."""
    with memory.writing():
        card = memory.card(id)
        if card.status not in RETIRED:
            raise RecallError(f"{card.id} is {card.status}, so there is nothing to restore")
        if successor := memory.store.get(card.superseded_by):
            memory.revise(successor, "restore", supersedes=[old for old in successor.supersedes if old != card.id])
        earlier = (entry["was"].get("status") for entry in reversed(card.history))
        status = next((status for status in earlier if status and status not in RETIRED), "active")
        return memory.revise(card, "restore", status=status, superseded_by="", last_used=now())


def supersede(memory: Memory, id: str, given: Mapping[str, object]) -> Card:
    """Replace a card by a new one, which keeps its category, tags, pin and triggers unless others are given."""
    fields = checked(given, memory.config)
    if "content" not in fields:
        raise RecallError("give the text that replaces it")
    with memory.writing():
        old = memory.current_card(id)
        new = replace(old, **_OF_THE_OLD_TEXT, id=new_id(), created_at=now(), supersedes=[old.id])
        new.author, new.source_session, new.tier = memory.author, memory.session, old.tier.replace("cold", "warm")
        if "claim_value" in fields:
            new.claim_key = old.claim_key
        elif old.claim_key and _has_rival(memory, old):  # With no claim it would leave the rival as the last word.
            new.claim_key, new.claim_value = old.claim_key, first_sentence(fields["content"])
        new = replace(new, **_completed(memory, new, {"summary": ""} | fields))
        check_whole(memory, new)
        memory.store.put(new)
        _retire(memory, old, new, "supersede")
        return new


def supersede_by(memory: Memory, id: str, successor_id: str) -> Card:
    """Replace a card by one that exists, which takes over its pin and triggers."""
    return _absorb(memory, successor_id, [id], "supersede", ("triggers",))


def merge(memory: Memory, id: str, other_ids: Sequence[str], content: str | None = None) -> Card:
    """Fold other cards into this one, with their tags, triggers, evidence and pins. Their text stays on record."""
    with memory.writing():
        if content is not None:
            edit(memory, id, {"content": content})
        return _absorb(memory, id, other_ids, "merge", _JOINED)


def delete(memory: Memory, id: str) -> Card:
    """Remove a card, and its text from the bytes of the store. Backups and the audit log are not touched."""
    with memory.writing():
        card = memory.card(id)
        memory.store.remove([card.id])
    for home in memory.project.homes:  # A trigger that was edited away may still be in an index.
        for name in home.state.names():
            if name.startswith(index_file.PREFIX):
                home.state.remove(name)
    memory.store.scrub()
    _delete_original(memory, card.id)
    return card


def _delete_original(memory: Memory, id: str) -> None:
    """`init --local-store` leaves in the user store the cards that it copied."""
    user = Location(os.path.join(memory.project.user_home.folder, index_file.OWN_STORE + ".db"))
    if user.own_file != memory.location.own_file and os.path.exists(user.own_file):
        with closing(SqliteStore(user.own_file)) as store:
            if store.get(id):
                delete(Memory(memory.project, memory.config, user, store), id)


def _has_rival(memory: Memory, card: Card) -> bool:
    return any(map(card.disputes, memory.store.cards(memory.scope_of(card)._replace(claim_key=card.claim_key))))


def _completed(memory: Memory, card: Card, fields: Json) -> Json:
    """The fields with those that follow from them."""
    fields = {name: value for name, value in fields.items() if hasattr(card, name)}
    if "project" in fields:
        fields["project"] = project_key(memory, fields["project"])
    if fields.get("summary") == "" or ("summary" not in fields and card.summary == first_sentence(card.content)):
        fields["summary"] = first_sentence(fields.get("content", card.content))
    if "source_path" in fields:
        place = anchored(memory, fields["source_path"], fields.get("project", card.project))
        fields["source_path"], fields["source_hash"] = place
    if "category" in fields:
        categories.ensure(memory.store, fields["category"])
    if fields.get("pinned"):
        fields["tier"] = "hot"
    return fields | ({"superseded_by": ""} if "status" in fields else {})


def _absorb(memory: Memory, id: str, other_ids: Sequence[str], op: str, joined: Sequence[str]) -> Card:
    with memory.writing():
        card, others = memory.current_card(id), [memory.current_card(other) for other in dict.fromkeys(other_ids)]
        if not others or any(other.id == card.id for other in others):
            raise RecallError(f"{op} needs two different cards")
        if card.project != GLOBAL and (general := [other.id for other in others if other.project == GLOBAL]):
            remedy = f"Keep both, or if {card.id} holds everywhere, first edit its project to `global`"
            raise RecallError(f"{general[0]} is global, so other projects would lose it. {remedy}")
        if memory.location.url and any(other.personal != card.personal for other in others):
            remedy = "archive one, or first share yours with `recall memory edit ID --shared`"
            raise RecallError(f"a personal card and a shared one cannot be joined; {remedy}")
        changes: Json = {
            name: list(dict.fromkeys(item for each in (card, *others) for item in getattr(each, name)))
            for name in joined
        }
        changes["supersedes"] = [*card.supersedes, *(other.id for other in others)]
        if any(other.pinned for other in others):
            changes |= {"pinned": True, "tier": "hot"}
        check_whole(memory, replace(card, **changes))
        for other in others:
            _retire(memory, other, card, op)
        return memory.revise(card, op, **changes)


def _retire(memory: Memory, old: Card, successor: Card, op: str) -> None:
    memory.revise(old, op, status="superseded", superseded_by=successor.id, pinned=False)
