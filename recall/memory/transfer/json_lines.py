"""Reads JSON Lines as a stream, in whatever encoding a shell or an editor left them."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import BinaryIO

from recall.memory.transfer.entry import ImportedEntry
from recall.problems import Problem, RecallError
from recall.project.files import MEGABYTE, encoding_of

MAX_LINE_LENGTH = 32 * MEGABYTE
_BLOCK = MEGABYTE
_LINES_TRIED = 1000
_VALUE_START = re.compile(r"[^][,\s]")
_PARSER = json.JSONDecoder(strict=False)


def read_entries(name: str, file: BinaryIO) -> Iterator[ImportedEntry | Problem]:
    """An indented JSON document, as `jq` prints it, is read too."""
    lines = _if_json(name, ((number, line) for number, line in enumerate(_lines(name, file), 1) if line))
    for place, (number, line) in enumerate(lines):
        if not place and line in ("[", "{"):
            line = _rest_of_document(name, line, number, lines)
        yield from _entries(name, number, line)


def _if_json(name: str, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """One error for a file of another kind, in place of one for each line."""
    start = []
    for number, line in islice(lines, _LINES_TRIED):
        start.append((number, line))
        if line.startswith(("{", "[")):
            break
    else:
        if start:
            remedy = 'write {"content": "..."} on each line, or for a document use `recall kb ingest`'
            raise RecallError(f"{name}:{start[0][0]}: it is not JSON Lines; {remedy}")
    return chain(start, lines)


def _entries(name: str, number: int, text: str) -> Iterator[ImportedEntry | Problem]:
    counted = end = 0
    while found := _VALUE_START.search(text, end):
        number, counted = number + text.count("\n", counted, found.start()), found.start()
        try:
            value, end = _PARSER.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            yield Problem(name, number, f"it is not JSON ({error.msg.removesuffix(' at')} at column {error.colno})")
            return
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            yield Problem(name, number, 'it is not an object such as {"content": "..."}')
            return
        yield ImportedEntry(name, number, value)


def _rest_of_document(name: str, first: str, number: int, lines: Iterator[tuple[int, str]]) -> str:
    parts, length = [first], 0
    for following, line in lines:
        parts.append("\n" * (following - number) + line)
        number, length = following, length + len(line)
        if length > MAX_LINE_LENGTH:
            raise RecallError(
                f"{name} is indented JSON of over {MAX_LINE_LENGTH // MEGABYTE} MB; convert it with jq -c"
            )
    return "".join(parts)


def _lines(name: str, file: BinaryIO) -> Iterator[str]:
    """The first block that is not plain ASCII tells the encoding, since those before it read alike in any."""
    while block := file.read(_BLOCK) + file.readline(MAX_LINE_LENGTH):
        if not block.isascii() or b"\0" in block:
            break
        yield from _split(name, [block.decode()])
    rest = chain([block], iter(partial(file.read, _BLOCK), b""))
    try:
        yield from _split(name, codecs.iterdecode(rest, encoding_of(block)))
    except UnicodeError as error:
        remedy = "check the path, or if it is text, save all of it as UTF-8"
        raise RecallError(f"{name} is neither JSON Lines nor a store that recall knows; {remedy}") from error


def _split(name: str, pieces: Iterable[str]) -> Iterator[str]:
    newlines, unfinished = io.IncrementalNewlineDecoder(None, translate=True), ""
    for piece in pieces:
        *lines, unfinished = (unfinished + newlines.decode(piece)).split("\n")
        if any(len(line) >= MAX_LINE_LENGTH for line in (*lines, unfinished)):
            raise RecallError(f"{name} has a line of over {MAX_LINE_LENGTH // MEGABYTE} MB; put one memory on a line")
        yield from map(_trimmed, lines)
    if unfinished:
        yield _trimmed(unfinished)


def _trimmed(line: str) -> str:
    return line.strip("\0\x1a").strip().lstrip("\ufeff")
