"""Checks one field of an imported card. `fields.checked` does those that a caller may give; the others are here."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from recall.memory.card import HISTORY_LENGTH, KNOWLEDGE, STATUSES, TRAITS, time_text
from recall.memory.write.fields import MAX_LIST_LENGTH, RejectionError, checked, secret_in
from recall.project.config import Config
from recall.text.json_data import JsonObject
from recall.text.secrets import find_secret

LINKS = [name for name, traits in TRAITS.items() if traits.form == "ids"]
MAX_ITEMS = 10_000
_LISTS = [name for name, traits in TRAITS.items() if traits.form in ("words", "texts")]
_MILLISECONDS_FROM = 1e11
"""As seconds this is the year 5138, and as milliseconds 1973."""


def checked_value(name: str, value: object, config: Config) -> Any:
    """Its form alone, as `Admission` looks for secrets. Raises RejectionError."""
    if name == "tags" and isinstance(value, list) and len(value) < 10 and all(isinstance(tag, str) for tag in value):
        return list(_checked_once(name, tuple(value), config))
    if isinstance(value, list) and name in _LISTS:
        # Merging makes longer lists than one save may give.
        parts = (value[start : start + MAX_LIST_LENGTH] for start in range(0, _length(name, value), MAX_LIST_LENGTH))
        return list(dict.fromkeys(item for part in parts for item in _checked(name, part, config)))
    if name in _READERS:
        return _READERS[name](name, value)
    if name == "tier" and value == KNOWLEDGE:
        return value
    if TRAITS[name].form == "switch" and isinstance(value, str):
        value = {"true": True, "false": False}.get(value.lower(), value)
    if name not in _LISTS and isinstance(value, str | int | float):
        return _checked_once(name, value, config)
    return _checked(name, value, config)


def _checked(name: str, value: object, config: Config) -> Any:
    return checked({name: value}, config, seek_secrets=False)[name]


def refuse_secret(name: str, value: object, find: Callable[[str], str] = find_secret) -> None:
    if kind := secret_in(value, find):
        raise RejectionError(f"{name} holds what looks like {kind}", "Take the secret out, and import again.")


def moment(name: str, value: object) -> str:
    """From ISO 8601, which is in UTC unless it says otherwise, or from Unix seconds or milliseconds."""
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{9,13}(\.\d+)?", str(value)):
            number = float(str(value))
            return time_text(datetime.fromtimestamp(number / 1000 if number > _MILLISECONDS_FROM else number, UTC))
        parsed = datetime.fromisoformat(str(value).strip().upper().removesuffix(" UTC"))
        return time_text(parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC))
    raise RejectionError(f"{name} is not a time", "Give one such as 2025-03-31T14:00:00Z.")


@lru_cache(maxsize=1024, typed=True)
def _checked_once(name: str, value: object, config: Config) -> Any:
    """Most values, such as the project and the category, are the same on line after line."""
    return _checked(name, value, config)


def _label(name: str, value: object) -> str:
    if type(value) not in (str, int) or not (text := str(value).strip()).isprintable() or len(text) > 1000:
        raise RejectionError(f"{name} is not a short line of text", "Give one, or leave it out.")
    return text


def _id(name: str, value: object) -> str:
    """It is shown in notes, addresses and command lines."""
    if not re.fullmatch(r"\w[\w.:@#/+-]{0,99}", text := _label(name, value)):
        raise RejectionError(f"{name} is not a short word", "Use letters, digits and dashes, or leave it out.")
    return text


def _list_of(read: Callable[[str, object], str]) -> Callable[[str, object], list[str]]:
    def read_all(name: str, value: object) -> list[str]:
        items = value if isinstance(value, list) else [value]
        _length(name, items)
        return list(dict.fromkeys(read(name, item) for item in items))

    return read_all


def _length(name: str, items: list[object]) -> int:
    if len(items) > MAX_ITEMS:
        raise RejectionError(f"{name} has over {MAX_ITEMS} items", "Shorten it.")
    return len(items)


def _count(name: str, value: object) -> int:
    if not re.fullmatch(r"[0-9]{1,9}(\.0)?", str(value)):
        raise RejectionError(f"{name} is not a whole number", "Give one, or leave it out.")
    return int(float(str(value)))


def _history(name: str, value: object) -> list[JsonObject]:
    if not isinstance(value, list) or not all(map(_is_a_change, value)):
        raise RejectionError(f"{name} is not a list of {{at, op, by, was}}", "Leave it as it was exported, or out.")
    cleaned = json.dumps(value[-HISTORY_LENGTH:], ensure_ascii=False).encode(errors="replace")
    return list(json.loads(cleaned))


def _is_a_change(entry: object) -> bool:
    if not isinstance(entry, dict) or not isinstance(was := entry.get("was"), dict):
        return False
    texts = [entry.get("at"), entry.get("op"), entry.get("by"), was.get("content", "")]
    return all(isinstance(text, str) for text in texts) and was.get("status", "active") in STATUSES


_OF_FORM: dict[str, Callable[[str, object], object]] = {
    "id": _id,
    "ids": _list_of(_id),
    "name": _label,
    "names": _list_of(_label),
    "time": moment,
    "count": _count,
    "history": _history,
}
_READERS = {name: _OF_FORM[traits.form] for name, traits in TRAITS.items() if traits.form in _OF_FORM}
