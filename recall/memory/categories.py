"""The fourteen built-in categories, and those that users add."""

import json
import os
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from recall.memory.card import GLOBAL, MEMORY_TYPES, now
from recall.memory.store.base import Record, Store
from recall.problems import RecallError, did_you_mean
from recall.text.secrets import find_secret

MAX_WEIGHT = 5
_MAX_DEFINITION_LENGTH = 5000
CATEGORY_OF_TYPE = {
    "fact": "project_state",
    "preference": "preferences",
    "procedure": "commands",
    "context": "project_state",
    "episode": "session_summaries",
    "correction": "lessons_learned",
    "decision": "decisions",
    "finding": "lessons_learned",
}


class Category(NamedTuple):
    name: str
    description: str = ""
    examples: Sequence[str] = ()
    non_examples: Sequence[str] = ()
    update_rule: str = ""
    weight: float = 1.0
    memory_type: str = "fact"


@cache
def built_in() -> dict[str, Category]:
    with open(os.path.join(os.path.dirname(__file__), "categories.json"), "rb") as file:
        return {name: Category(name, **entry) for name, entry in json.load(file).items()}


def categories(store: Store) -> dict[str, Category]:
    return built_in() | {record.id: _known(record.data) for record in store.records("category")}


def _known(data: dict[str, Any]) -> Category:
    return Category(**{name: value for name, value in data.items() if name in Category._fields})


def category_name(written: str) -> str:
    name = re.sub(r"[\s-]+", "_", unicodedata.normalize("NFC", written).strip().lower())
    # Scripts such as Devanagari write vowels as marks, which are not letters to `re`.
    letters = "".join("a" if unicodedata.category(letter).startswith("M") else letter for letter in name)
    if not re.fullmatch(r"[\w.]{1,50}", letters):
        raise RecallError("a category is up to 50 letters, digits and underscores, such as `decisions`")
    return name


def define(store: Store, name: str, find: Callable[[str], str] = find_secret, **definition: Any) -> Category:
    """Create a category, or change the fields that are given and not None."""
    given = {field: value for field, value in definition.items() if value is not None}
    text = f"{name} {given}"
    if len(text) > _MAX_DEFINITION_LENGTH or find(text):
        raise RecallError(f"a definition holds no secret and at most {_MAX_DEFINITION_LENGTH} characters; reword it")
    name = category_name(name)
    with store.transaction():
        category = Category(**categories(store).get(name, Category(name))._asdict() | given)
        if not 0 < category.weight <= MAX_WEIGHT:
            raise RecallError(f"the weight must be above 0 and at most {MAX_WEIGHT}; 1 is neutral")
        if category.memory_type not in MEMORY_TYPES:
            raise RecallError(f"unknown memory type; {did_you_mean(category.memory_type, list(MEMORY_TYPES))}")
        stored = next((record.data for record in store.records("category", id=name)), {})
        store.put_record(Record("category", GLOBAL, name, "", now(), stored | category._asdict()))
    return category


def ensure(store: Store, name: str) -> list[str]:
    """Create the category if it is unknown, and return the warning for that."""
    if name in built_in() or store.records("category", id=name):
        return []
    near = did_you_mean(name, list(categories(store)))
    define(store, name)
    hint = f" ({near})" if near.startswith("did") else ""
    return [f"the category {name} is new{hint}, and has weight 1; describe it with `recall category define {name}`"]
