"""From checked fields to a card that is ready to store."""

import os

from recall.memory import categories, pins
from recall.memory.card import FIELD_NAMES, GLOBAL, Card, Json
from recall.memory.handle import Memory
from recall.memory.provenance import MAX_FILE_BYTES, file_hash
from recall.memory.store.base import StoreError
from recall.memory.write.fields import RejectionError, first_sentence, refuse_secret_claim
from recall.problems import RecallError


def draft(memory: Memory, fields: Json) -> Card:
    """Fills in what was left out. Raises RejectionError."""
    if "content" not in fields:
        raise RejectionError("the content is missing", "Say what should be remembered.")
    card = Card(**{name: value for name, value in fields.items() if name in FIELD_NAMES})
    card.project = project_key(memory, fields.get("project"))
    card.category = fields.get("category") or categories.CATEGORY_OF_TYPE[card.memory_type]
    known = categories.categories(memory.store).get(card.category)
    card.memory_type = fields.get("memory_type") or (known.memory_type if known else "fact")
    card.summary = card.summary or first_sentence(card.content)
    card.author, card.source_session = memory.author, card.source_session or memory.session
    card.personal = fields.get("personal", card.memory_type == "preference" or card.project == GLOBAL)
    card.tier = "hot" if card.pinned else card.tier
    card.source_path, card.source_hash = anchored(memory, card.source_path, card.project)
    check_whole(memory, card)
    return card


def check_whole(memory: Memory, card: Card) -> None:
    """What no single field can show."""
    if bool(card.claim_key) != bool(card.claim_value):
        raise RejectionError("a claim needs both a key and a value", "Give claim_key and claim_value, or neither.")
    refuse_secret_claim(card.claim_key, card.claim_value)
    if card.pinned:
        pins.check_length(memory, card.content)


def project_key(memory: Memory, name: str | None) -> str:
    try:
        return memory.key_for(name)
    except StoreError:
        raise
    except RecallError as error:
        raise RejectionError(str(error), "Name the project again.") from error


def anchored(memory: Memory, path: str, project: str) -> tuple[str, str]:
    """A source file's path as a card keeps it, and the file's hash."""
    if not path:
        return "", ""
    root = os.path.realpath(memory.project.root)
    places = [os.path.realpath(os.path.join(folder, os.path.expanduser(path))) for folder in (root, ".")]
    for place in places:
        if found := file_hash(root, place):
            is_inside = project in memory.keys and place.startswith(os.path.join(root, ""))
            return os.path.relpath(place, root).replace(os.sep, "/") if is_inside else place, found
    reason = f"source_path {path!r} is not a readable file of at most {MAX_FILE_BYTES >> 20} MB"
    raise RejectionError(reason, "Give a path from the project's root, or leave it out.")
