"""Makes a checked `Rule` out of cells, whatever source they came from."""

import re
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from typing import NamedTuple

from recall.matching.match import BEFORE_THE_CALL, ON_WORDS
from recall.matching.rule import NOTE, PAUSE, REGEX, Rule
from recall.problems import RecallError, did_you_mean
from recall.project.files import one_line

MAX_TRIGGER_LENGTH = 1000
_PLACE_IN_FILE = re.compile(r"(:\d+(-\d+)?|#[^#/]*)$")


class PlacedRule(NamedTuple):
    rule: Rule
    file: str
    line: int


class Watched(NamedTuple):
    """A file or folder, present or not, that a source depends on. SessionStart rebuilds when one of them changes."""

    path: str
    state: str
    """What `cache.describe` said of it before it was read."""
    at_every_call: bool = False


class Kept(NamedTuple):
    """Work that a source wants back at the next build: a file for `state/`, written when the index is saved."""

    name: str
    data: bytes


def make_rule(cells: Mapping[str, str], *, derived: bool = False) -> Rule:
    """Raises RecallError if the cells are no usable rule."""
    written = map(cells.get, ("pattern", "kind", "source", "rule", "unless", "paths", "id"))
    pattern, kind, source, text, unless, paths, id = [one_line(cell) if cell else "" for cell in written]
    if not pattern:
        raise RecallError("the pattern is empty; say what to look for")
    if not text:
        raise RecallError("the rule is empty; a row needs pattern, kind, source and rule")
    if max(len(pattern), len(unless), len(paths)) > MAX_TRIGGER_LENGTH:
        raise RecallError(f"pattern, unless and paths are limited to {MAX_TRIGGER_LENGTH} characters; shorten them")
    on, mode = _on_and_mode(cells.get("on", ""), cells.get("mode", ""))
    source_file = _PLACE_IN_FILE.sub("", source) if ":" in source or "#" in source else source
    # A derived lesson's line moves whenever its file grows, and it is still the same lesson.
    lesson = _digest(source_file if derived else source, text)[:12]
    id = id or "r" + _digest(pattern, ",".join(sorted(on.split(","))), source_file)[:9]
    return Rule(pattern, kind, source, text, on, unless, paths, mode, id, lesson, derived)


@cache
def _on_and_mode(on: str, mode: str) -> tuple[str, str]:
    triggers = list(dict.fromkeys(on.lower().replace(",", " ").split())) or ["any"]
    for trigger in triggers:
        if trigger not in ON_WORDS:
            raise RecallError(f"unknown `on` value {trigger[:40]!r}; {did_you_mean(trigger, list(ON_WORDS))}")
    mode = mode.strip().lower() or NOTE
    if mode not in (NOTE, PAUSE):
        raise RecallError(f"unknown mode {mode[:40]!r}; {did_you_mean(mode, [NOTE, PAUSE])}")
    if mode == PAUSE and triggers != [REGEX] and BEFORE_THE_CALL.isdisjoint(triggers):
        raise RecallError(f"on={','.join(triggers)} has no call to pause; use mode note")
    return ",".join(triggers), mode


def _digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()
