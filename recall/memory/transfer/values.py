"""Checks one field of an imported card. `fields.checked` does those that a caller may give; the others are here."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from recall.memory.card import HISTORY_LENGTH, KNOWLEDGE, STATUSES, TRAITS, time_text
from recall.memory.write.fields import checked, secret_in
from recall.memory.write.forms import IMPORTED_FORMS, RejectionError
from recall.project.config import Config
from recall.text.json_data import JsonObject, from_json, well_formed_json
from recall.text.secrets import find_secret

LINKS = [name for name, traits in TRAITS.items() if traits.form == "ids"]
_MILLISECONDS_FROM = 1e11
"""As seconds this is the year 5138, and as milliseconds 1973."""


def checked_value(name: str, value: object, config: Config) -> Any:
    """Checks the form of an imported value; `Admission` looks for secrets. Raises RejectionError."""
    form = TRAITS[name].form
    if form in _READERS:
        return _READERS[form](name, value)
    if name == "tier" and value == KNOWLEDGE:
        return value
    return (_checked_once if isinstance(value, str | int | float) else _checked)(name, value, config)


def _checked(name: str, value: object, config: Config) -> Any:
    return checked({name: value}, config, seek_secrets=False)[name]


_checked_once = lru_cache(1024, typed=True)(_checked)
"""Most values, such as the project and the category, are the same on line after line."""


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


def _history(name: str, value: object) -> list[JsonObject]:
    if not isinstance(value, list) or not all(map(_is_a_change, value)):
        raise RejectionError(f"{name} is not a list of {{at, op, by, was}}", "Leave it as it was exported, or out.")
    return list(from_json(well_formed_json(value[-HISTORY_LENGTH:])))


def _is_a_change(entry: object) -> bool:
    if not isinstance(entry, dict) or not isinstance(was := entry.get("was"), dict):
        return False
    texts = [entry.get("at"), entry.get("op"), entry.get("by"), was.get("content", "")]
    return all(isinstance(text, str) for text in texts) and was.get("status", "active") in STATUSES


_READERS = {"time": moment, "history": _history} | {name: form.read for name, form in IMPORTED_FORMS.items()}
