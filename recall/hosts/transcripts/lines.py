"""The JSON objects of a file, a line at a time. Whatever is not one is passed over."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import orjson

from recall.text.json_data import well_formed_json

MAX_LINE_BYTES = 16 * 1024 * 1024
_FORGIVING = json.JSONDecoder(strict=False)

Record = dict[str, Any]


def read_lines(file: BinaryIO) -> Iterator[tuple[list[Record], int]]:
    """Each line's records and its length. A last line that is still being written is left for the next time."""
    while line := file.readline(MAX_LINE_BYTES):
        is_whole = line.endswith(b"\n")
        if not is_whole and len(line) == MAX_LINE_BYTES:
            yield [], len(line) + _skip_line(file)
        elif (records := _parse(line)) or is_whole:
            yield records, len(line)


def _skip_line(file: BinaryIO) -> int:
    length = 0
    while piece := file.readline(1024 * 1024):
        length += len(piece)
        if piece.endswith(b"\n"):
            break
    return length


def _parse(line: bytes) -> list[Record]:
    try:
        value = orjson.loads(line)
    except ValueError:
        return list(_salvage(line.decode(errors="replace")))
    return [value] if isinstance(value, dict) else []


def _salvage(text: str) -> Iterator[Record]:
    """What orjson refuses: half an emoji, a byte order mark, or two records that share a line."""
    start = len(text) - len(text.lstrip("\ufeff\0 "))
    try:
        while text.startswith("{", start):
            value, start = _FORGIVING.raw_decode(text, start)
            yield orjson.loads(well_formed_json(value))
    except (ValueError, RecursionError):
        return
