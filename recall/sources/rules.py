"""Makes a checked `Rule` out of cells, whatever source they came from."""

import re
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from typing import Any, NamedTuple

from recall.matching.match import BEFORE_THE_CALL, ON_WORDS
from recall.matching.rule import COLUMNS, NOTE, PAUSE, REARMS, REGEX, STOP, Rule
from recall.problems import RecallError, did_you_mean
from recall.project.files import one_line

MAX_TRIGGER_LENGTH = 1000
_PLACE_IN_FILE = re.compile(r"(:\d+(-\d+)?|#[^#/]*)$")


class PlacedRule(NamedTuple):
    rule: Rule
    file: str
    line: int


class Watched(NamedTuple):
    """A file or folder, present or not, that a source depends on. A session that starts after a change rebuilds."""

    path: str
    state: str
    """What `index_file.describe` said of it before it was read."""
    at_every_call: bool = False


class Kept(NamedTuple):
    """Work that a source wants back at the next build: a file for `state/`, written when the index is saved."""

    name: str
    data: bytes


def make_rule(cells: Mapping[str, str], *, derived: bool = False, home: str = "") -> Rule:
    """Raises RecallError if the cells are no usable rule."""
    clean: dict[str, Any] = {name: one_line(cell) if (cell := cells.get(name)) else "" for name in COLUMNS}
    rule = Rule(**clean, derived=derived, home=home)
    if not rule.pattern:
        raise RecallError("the pattern is empty; say what to look for")
    if not rule.rule:
        raise RecallError("the rule is empty; a row needs pattern, kind, source and rule")
    if max(len(rule.pattern), len(rule.unless), len(rule.paths), len(rule.only_if)) > MAX_TRIGGER_LENGTH:
        limit = f"{MAX_TRIGGER_LENGTH} characters"
        raise RecallError(f"pattern, unless, paths and only_if are limited to {limit}; shorten them")
    rule.on, rule.mode, rule.rearm = _choices(rule.on, rule.mode, rule.rearm)
    if STOP in rule.on:
        _check_stop(rule)
    file = source_file(rule.source)
    # A derived lesson's line moves whenever its file grows, and it is still the same lesson.
    rule.lesson = _digest(file if derived else rule.source, rule.rule)[:12]
    identity = [rule.pattern, ",".join(sorted(rule.on.split(","))), file, *filter(None, [rule.only_if])]
    rule.id = rule.id or "r" + _digest(*identity)[:9]
    return rule


def source_file(source: str) -> str:
    """A `source` cell without its line or anchor."""
    return _PLACE_IN_FILE.sub("", source) if ":" in source or "#" in source else source


def _check_stop(rule: Rule) -> None:
    if rule.derived:
        raise RecallError("only a row of the index can hold a turn; add one with `recall add --on stop`")
    if rule.pattern == "*" and not rule.only_if:
        raise RecallError("`*` with on=stop would hold every turn; say in only_if when it should")


@cache
def _choices(on: str, mode: str, rearm: str) -> tuple[str, str, str]:
    triggers = list(dict.fromkeys(on.lower().replace(",", " ").split())) or ["any"]
    for trigger in triggers:
        if trigger not in ON_WORDS:
            raise RecallError(f"unknown `on` value {trigger[:40]!r}; {did_you_mean(trigger, list(ON_WORDS))}")
    mode = mode.strip().lower() or NOTE
    if mode not in (NOTE, PAUSE):
        raise RecallError(f"unknown mode {mode[:40]!r}; {did_you_mean(mode, [NOTE, PAUSE])}")
    if mode == PAUSE and triggers != [REGEX] and BEFORE_THE_CALL.isdisjoint(triggers):
        raise RecallError(f"on={','.join(triggers)} has no call to pause; use mode note")
    if rearm and rearm.lower() not in REARMS:
        raise RecallError(f"unknown rearm {rearm[:40]!r}; {did_you_mean(rearm, list(REARMS))}")
    return ",".join(triggers), mode, rearm.lower()


def _digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()
