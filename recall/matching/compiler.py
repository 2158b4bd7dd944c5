"""Writes the index that `index.py` reads, filing each rule under literal text that every match of it holds.

The same rules always give the same bytes.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain
from operator import attrgetter
from sys import byteorder
from typing import NamedTuple

from recall import fastjson
from recall.matching import globs, keywords
from recall.matching.conditions import ConditionError, parse_condition, watch_rules
from recall.matching.index import MAGIC, PIECE, checksum
from recall.matching.match import stop_choices
from recall.matching.rule import FIELDS, STOP, Rule
from recall.matching.shell.patterns import CommandPattern, PatternError
from recall.matching.shell.programs import Programs, shared_programs
from recall.project.state import digest
from recall.text import fold, without_quoting


class Anchor(NamedTuple):
    """A match holds all of these literals, so any one of them can stand for the rule."""

    channel: str
    literals: list[str]


class UnusablePatternError(ValueError):
    pass


def anchors_of(rule: Rule, programs: Programs) -> list[Anchor]:
    """Every match has one of these anchors; for a command it has both `program` and `argument`."""
    try:
        for glob in globs.split_list(rule.paths) if rule.paths else ():
            globs.expand_braces(glob)
        if rule.only_if:
            _check_condition(rule, programs)
        if rule.is_regex:
            return _regex_anchors(rule)
        return [anchor for trigger in rule.triggers for anchor in _anchors(trigger, rule.pattern, programs)]
    except (ConditionError, globs.GlobError, PatternError) as error:
        raise UnusablePatternError(str(error)) from error


def _check_condition(rule: Rule, programs: Programs) -> None:
    states = [clause for clause in parse_condition(rule.only_if) if clause.word in ("branch", "cwd", "subagent")]
    arguments = [("tool", choice) for clause in states for choice in clause.choices]
    for trigger, choice in [*arguments, *((watch.on, watch.pattern) for watch in watch_rules([rule]))]:
        try:
            _anchors(trigger, choice, programs)
        except (globs.GlobError, PatternError) as error:
            reason = str(error).replace("on=command", "it").replace(" or use on=any", "")
            raise ConditionError(f"only_if cannot use `{choice[:60]}`: {reason}") from error


def _regex_anchors(rule: Rule) -> list[Anchor]:
    from recall.matching.regex_syntax import required_literals
    from recall.matching.regexes import Regex, RegexError

    if "keywords" in rule.triggers:
        raise UnusablePatternError("keywords cannot be a regex; take one of the two out of `on`")
    try:
        Regex(rule.pattern)
    except RegexError as error:
        raise UnusablePatternError(str(error)) from error
    channels = ["text" if trigger in ("any", "command", "content") else trigger for trigger in rule.triggers]
    literals = [fold(literal) for literal in required_literals(rule.pattern)]
    return [
        Anchor(channel, [max(literal.split("/"), key=len) if channel in ("path", "read") else literal])
        for channel in dict.fromkeys(channels)
        for literal in literals
    ]


def _anchors(trigger: str, pattern: str, programs: Programs) -> list[Anchor]:
    if trigger in ("any", "content"):
        return [Anchor("text", [fold(pattern)])]
    if trigger == "error":
        return [Anchor("error", [fold(pattern)])]
    if trigger == "prompt":
        return [Anchor("prompt", fold(pattern).split())]
    if trigger == STOP:
        if not stop_choices(pattern):
            raise UnusablePatternError("on=stop needs * or some words, with | between choices")
        return [Anchor(STOP, [""] if pattern == "*" else choice.split()) for choice in stop_choices(pattern)]
    if trigger == "keywords":
        stems = keywords.stems(pattern)
        if len(stems) < 2:
            raise UnusablePatternError("on=keywords needs two or more words; for one word use on=any")
        return [Anchor("text", [stem]) for stem in stems]
    if trigger == "command":
        command = CommandPattern(pattern, programs)
        lists = [("program", [name]) for name in command.program_literals()]
        lists += [("argument", words) for words in command.argument_literals()]
        return [Anchor(channel, without_quoting(fold("\0".join(words))).split("\0")) for channel, words in lists]
    return [Anchor(trigger, [fold(literal)]) for literal in globs.required_literals(pattern)]


_fields = attrgetter(*FIELDS)


def compile_index(
    rules: Sequence[tuple[Rule, list[Anchor]]],
    *,
    stamp: str = "",
    enabled: bool = True,
    pause: bool = True,
    wrappers: Sequence[str] = (),
    watched: Mapping[str, str] | None = None,
    manifest: Mapping[str, object] | None = None,
    unwired: Mapping[str, Sequence[str]] | None = None,
) -> bytes:
    """`unwired` names, for each host, the watches whose events its hooks do not see."""
    with_history = [rule for rule, _ in rules if rule.needs_history]
    watches = watch_rules(with_history)
    channels = _file_under_rarest_literals([anchors for _, anchors in rules])
    header = {"stamp": stamp, "enabled": enabled, "pause": pause, "wrappers": [*wrappers], "channels": [*channels]}
    header |= {"history": bool(with_history), "creation": any(watch.kind == "created" for watch in watches)}
    records = _blobs([_record(rule) for rule, _ in rules])
    parts = [fastjson.dumps(header | {"watched": watched or {}}).encode(), records]
    parts += [*map(_literal_table, channels.values()), _blobs([_arguments(anchors) for _, anchors in rules])]
    parts += [_compile_watches(watches, wrappers, unwired or {}) if with_history else b""]
    parts += [fastjson.dumps(manifest or {}).encode()]
    return MAGIC + _blobs([*parts, checksum(b"".join(parts))])


def _compile_watches(watches: list[Rule], wrappers: Sequence[str], unwired: Mapping[str, Sequence[str]]) -> bytes:
    programs = shared_programs(list(wrappers))
    manifest = {"watches": sorted({watch.id for watch in watches}), "unwired": unwired}
    anchored = [(watch, anchors_of(watch, programs)) for watch in watches]
    return compile_index(anchored, stamp=digest(repr(manifest)), wrappers=wrappers, manifest=manifest)


def _record(rule: Rule) -> bytes:
    return _encode("\0".join(["1" if field is True else field or "" for field in _fields(rule)]))


def _arguments(anchors: list[Anchor]) -> bytes:
    return _encode("\n".join(["\0".join(literals) for channel, literals in anchors if channel == "argument"]))


def _file_under_rarest_literals(anchors_by_rule: list[list[Anchor]]) -> dict[str, dict[str, list[int]]]:
    """A thousand rules about `git` must not all become candidates for `git status`."""
    uses = Counter(chain.from_iterable(anchor.literals for anchor in chain.from_iterable(anchors_by_rule)))
    channels: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, anchors in enumerate(anchors_by_rule):
        for channel, literals in anchors:
            rarest = literals[0] if len(literals) == 1 else min(sorted(literals, key=len)[::-1], key=uses.__getitem__)
            channels[channel][rarest].append(number)
    return channels


def _literal_table(rules_by_literal: dict[str, list[int]]) -> bytes:
    literals = [literal for literal in rules_by_literal if literal]
    encoded = [_encode(literal) for literal in literals]
    return _blobs(
        [
            _blobs(encoded),
            _blobs([_numbers(rules_by_literal[literal]) for literal in literals]),
            _blobs(_buckets(encoded)),
            _numbers(number for number, literal in enumerate(encoded) if len(literal) < PIECE),
            _numbers(rules_by_literal.get("", ())),
        ]
    )


def _buckets(literals: list[bytes]) -> list[bytes]:
    """A hash table of (piece, literal number), with each literal under the piece that fewest others share."""
    pieces = [[literal[at : at + PIECE] for at in range(len(literal) - PIECE, -1, -2)] for literal in literals]
    uses = Counter(chain.from_iterable(pieces))
    buckets = [b""] * (2 * len(literals) + 1)
    for number, choices in enumerate(pieces):
        if choices:
            piece = min(choices, key=uses.__getitem__)
            buckets[int.from_bytes(piece, byteorder) % len(buckets)] += piece + number.to_bytes(4, byteorder)
    return buckets


def _blobs(blobs: list[bytes]) -> bytes:
    return _numbers([len(blobs), *accumulate(map(len, blobs), initial=0)]) + b"".join(blobs)


def _numbers(numbers: Iterable[int]) -> bytes:
    return array("I", numbers).tobytes()


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")
