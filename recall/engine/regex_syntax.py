"""What can be told from a regex without running it. Python's own parser reads it; RE2 is what runs it."""

import re
import warnings
from collections.abc import Callable, Iterable
from re import _parser  # type: ignore[attr-defined]
from typing import Any

Node = tuple[str, Any]
MAX_SPELLINGS = 64
_MAX_GROUPS = 100
# RE2's spellings that Python reads otherwise. None of them is a literal, which is all that matters here.
_ONLY_IN_RE2 = re.compile(r"\[:\^?\w+:\]|\\[pP](?:\{\^?\w+\}|\w)|\\x\{\w+\}|(\\z)|(\{,)|(\\.)")


def parse(pattern: str) -> list[Node] | None:
    if pattern.count("(") > _MAX_GROUPS:
        return None  # Nested, they would overflow the stack.
    pattern = _ONLY_IN_RE2.sub(
        lambda found: found[3] or (r"\Z" if found[1] else r"\{," if found[2] else r"\w"), pattern
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            return _named(_parser.parse(pattern))
    except (re.error, OverflowError):
        return None


def required_literals(pattern: str) -> list[str]:
    """Texts of which every match holds one. The empty text stands for "nothing is known"."""
    return sorted(_required(parse(pattern) or []))


def spellings(nodes: list[Node], other: Callable[[Node], set[str] | None] = lambda node: None) -> set[str] | None:
    """Every text that the nodes match, if there are few. `other` may spell what is no literal, such as `.*`."""
    texts: set[str] | None = {""}
    for node in nodes:
        texts = _joined(texts, other(node) or _spelled(node, other))
    return texts


def _spelled(node: Node, other: Callable[[Node], set[str] | None]) -> set[str] | None:
    kind, value = node
    if kind == "LITERAL":
        return {chr(value)}
    if kind == "IN":
        return {chr(code) for _, code in value} if all(member == "LITERAL" for member, _ in value) else None
    if kind == "BRANCH":
        choices = [spellings(choice, other) for choice in value]
        return None if None in choices else {text for choice in choices for text in choice or ()}
    if kind == "REPEAT" and value[:2] == (0, 1):
        once = spellings(value[2], other)
        return once and once | {""}
    return None


def _joined(starts: set[str] | None, ends: set[str] | None) -> set[str] | None:
    if not starts or not ends or len(starts) * len(ends) > MAX_SPELLINGS:
        return None
    return {start + end for start in starts for end in ends}


def _required(nodes: list[Node]) -> set[str]:
    candidates, run = [], {""}
    for kind, value in nodes:
        own = spellings([(kind, value)])
        run = _joined(run, own) or own or {""}
        candidates.append(run)
        if kind == "BRANCH":
            candidates.append({literal for choice in value for literal in _required(choice)})
        elif kind == "REPEAT" and value[0]:
            candidates.append(_required(value[2]))
    return max([{""}, *candidates], key=lambda texts: (min(map(len, texts)), -len(texts)))


def _named(parsed: Iterable[Any]) -> list[Node]:
    """The parser's tree as plain lists, with groups dissolved and one kind of repeat."""
    nodes: list[Node] = []
    for code, value in parsed:
        if code.name == "SUBPATTERN":
            nodes += _named(value[-1])
        elif code.name == "BRANCH":
            nodes.append(("BRANCH", [_named(choice) for choice in value[1]]))
        elif code.name.endswith("_REPEAT"):
            nodes.append(("REPEAT", (value[0], value[1], _named(value[2]))))
        else:
            nodes.append((code.name, _named(value) if code.name == "IN" else getattr(value, "name", value)))
    return nodes
