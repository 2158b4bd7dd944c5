"""JSON in and out, through orjson.

orjson refuses half an emoji, which hosts send when they cut a text, and a file name that is not Unicode. Only then
does the standard library step in.
"""

import json
from dataclasses import asdict
from typing import Any

import orjson

JsonObject = dict[str, Any]


def from_json(data: bytes | str) -> Any:
    """Raises ValueError."""
    try:
        return orjson.loads(data)
    except ValueError:
        text = data.decode(errors="replace") if isinstance(data, bytes) else data
    try:
        return json.loads(text.removeprefix("\ufeff"), strict=False)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def to_json(value: object) -> bytes:
    """Dataclasses become objects."""
    try:
        return orjson.dumps(value)
    except TypeError:
        return json.dumps(value, default=asdict, separators=(",", ":")).encode()


def well_formed_json(value: object) -> bytes:
    """JSON with `?` for half an emoji, which no database and no MCP client takes."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


def json_in(text: bytes | str) -> JsonObject:
    """The object that the text is, or an empty one."""
    try:
        value = from_json(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def text_of(record: JsonObject, name: str) -> str:
    """A field of data that may have any shape, or "" if it is not text."""
    value = record.get(name)
    return value if isinstance(value, str) else ""


def part_of(record: JsonObject, name: str) -> JsonObject:
    value = record.get(name)
    return value if isinstance(value, dict) else {}


def strings_in(value: object) -> list[str]:
    strings, waiting = [], [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            strings.append(value)
        elif isinstance(value, dict | list):
            waiting += reversed(value.values() if isinstance(value, dict) else value)
    return strings
