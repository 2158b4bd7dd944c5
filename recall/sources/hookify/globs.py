"""Restates a regex on a file's path as globs, for `paths`."""

import re
from typing import Any

from recall.engine.regex_syntax import Node, parse, spellings
from recall.problems import RecallError

# Marks for `.*`, `^` and `$`, whose spelling depends on their neighbours.
_ANYTHING, _START, _END = "\0\1\2"
_CATEGORIES = {"CATEGORY_DIGIT": "0-9", "CATEGORY_WORD": "0-9A-Za-z_"}


def as_globs(pattern: str) -> list[str]:
    nodes = parse(pattern)
    spelled = (spellings(nodes, _in_a_glob) if nodes else None) or ()
    texts = [text for text in spelled if _START not in text[1:] and _END not in text[:-1]]
    if not texts or any(text.startswith(_START + "/") for text in texts):
        raise RecallError(f"the condition {pattern} on the file's path cannot be written as a glob")
    return sorted(map(_glob, texts))


def _in_a_glob(node: Node) -> set[str] | None:
    kind, value = node
    if kind == "AT":
        return {_START} if "BEGINNING" in value else {_END} if "END" in value else None
    if kind == "LITERAL":
        return {re.sub(r"[][\\*?{},!]", r"\\\g<0>", chr(value))}
    if kind == "ANY" or node == ("NOT_LITERAL", ord("/")):
        return {"?"}
    if kind == "IN":
        members = [_member(*member) for member in value]
        return {f"[{''.join(sorted(members, key='-'.__eq__))}]"} if all(members) else None
    if kind == "REPEAT" and value[1] > 1 and len(value[2]) == 1:
        return _repeated(value[2][0], is_needed=value[0] > 0)
    return None


def _repeated(node: Node, is_needed: bool) -> set[str] | None:
    """A glob cannot repeat a class, so `\\d+` becomes a digit and then anything."""
    if node[0] == "ANY":
        return {_ANYTHING}
    once = _in_a_glob(node) if node[0] in ("IN", "NOT_LITERAL") else None
    return once and {text * is_needed + "*" for text in once}


def _member(kind: str, value: Any) -> str:
    if kind == "CATEGORY":
        return _CATEGORIES.get(value, "")
    text = "-".join(map(chr, value)) if kind == "RANGE" else chr(value) if kind == "LITERAL" else ""
    return text if re.fullmatch(r"[\w.-]+", text) else ""


def _glob(text: str) -> str:
    is_anchored = text.startswith(_START) and not text.startswith(_START + _ANYTHING)
    end = "" if text.endswith(_END) and not text.endswith(_ANYTHING + _END) else "*"
    text = text.strip(_START + _ANYTHING + _END).replace("/" + _ANYTHING, "/**/*").replace(_ANYTHING, "{*,*/**/*}")
    start = "/" if is_anchored else "**" if text.startswith("/") else "**/*" if "/" in text else "*"
    return start + text + end
