"""Restates hookify's Python regexes for RE2, moving what they rule out to `unless`."""

import re
from collections.abc import Iterable
from itertools import accumulate

from recall.engine.regex_syntax import Node, parse, spellings
from recall.problems import RecallError

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?:\?(?:<?[=!]|\w*:|P<\w+>|\w+\)))?|.", re.DOTALL)
_LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")
_ONE_CHARACTER = re.compile(r"\[\^?(?:\\.|[^\]\\])+\]|\\[wWsSdD\W]|[^.^$|\\]")
_PLAIN = r"(?:\\s\+?|\\[./-]|[\w /=-])"
_SPACE = ("IN", [("CATEGORY", "CATEGORY_SPACE")])
_ANYTHING = "\0"


def escaped(text: str) -> str:
    return re.sub(r"[][\\.^$*+?{}()|]", r"\\\g<0>", text)


def for_re2(pattern: str) -> tuple[str, list[str]]:
    """The regex without lookarounds, and the texts that those ruled out."""
    if re.search(r"\\\\(s[+*]|[.(])", pattern) and "\\" not in pattern.replace("\\\\", ""):
        pattern = pattern.replace("\\\\", "\\")  # Escaped for YAML, but not put in quotes.
    pattern = re.sub(r"\\(?:u(\w{4})|(Z)|.)", lambda m: rf"\x{{{m[1]}}}" if m[1] else r"\z" if m[2] else m[0], pattern)
    ruled_out: list[str] = []
    while parts := _last_lookaround(pattern):
        before, kind, inside, after = parts
        exact = _as_group(before, kind, inside, after)
        if not exact:
            ruled_out = _ruled_out(before, kind, inside, after) + ruled_out
        pattern = before + exact + after
    return re.sub(r"^ |(?<!\\) $|\\ $", "[ ]", pattern), ruled_out


def as_texts(pattern: str) -> list[str]:
    """Texts of which each match holds one, for `unless`."""
    nodes = parse(pattern)
    texts = spellings(nodes, _in_text) if nodes else None
    return sorted(max(text.split(_ANYTHING), key=len) for text in texts or [""])


def _last_lookaround(pattern: str) -> tuple[str, str, str, str] | None:
    """What is before it, its kind, what it holds, and what is after it."""
    tokens = _TOKEN.findall(pattern)
    start = max((at for at, token in enumerate(tokens) if token in _LOOKAROUNDS), default=len(tokens))
    depths = accumulate(map(_nesting, tokens[start:]))
    end = next((at for at, depth in enumerate(depths, start) if not depth), None)
    if end is None:
        return None
    before, inside, after = map("".join, (tokens[:start], tokens[start + 1 : end], tokens[end + 1 :]))
    return before, tokens[start][2:], inside, after


def _nesting(token: str) -> int:
    return -1 if token == ")" else int(token.startswith("(") and not token.endswith(")"))


def _leads_straight_out(tokens: Iterable[str], direction: int) -> bool:
    """Whether a match ends here: these tokens only leave groups, or belong to other alternatives."""
    depth, is_skipping = 0, False
    for token in tokens:
        depth += direction * _nesting(token)
        if depth < 0:
            depth, is_skipping = 0, False
        elif token == "|" and not depth:
            is_skipping = True
        elif not is_skipping and not re.fullmatch(r"\(\?\w+\)", token):
            return False
    return True


def _as_group(before: str, kind: str, inside: str, after: str) -> str:
    """At the edge of a regex, it makes no difference whether what is looked at is consumed."""
    is_behind = kind.startswith("<")
    outward = reversed(_TOKEN.findall(before)) if is_behind else _TOKEN.findall(after)
    if not _leads_straight_out(outward, -1 if is_behind else 1):
        return ""
    if kind.endswith("="):
        return f"(?:{inside})"
    if not _ONE_CHARACTER.fullmatch(inside):
        return ""
    members = inside[1:-1] if inside.startswith("[") else inside
    other = f"[{members[1:]}]" if members.startswith("^") else f"[^{members}]"
    return f"(?:^|{other})" if is_behind else f"(?:{other}|$)"


def _ruled_out(before: str, kind: str, inside: str, after: str) -> list[str]:
    """With the words next to the lookaround, so that `(?<!p)npm` rules out `pnpm` and not every `p`.

    `unless` looks at the whole field, so the row is silent wherever the original was, and at times elsewhere.
    """
    alone = as_texts(inside)
    if kind.endswith("=") or not all(map(str.strip, alone)):
        raise RecallError(f"(?{kind}{inside}) looks ahead or behind in a way that RE2 and `unless` cannot express")
    if kind == "!":
        start = re.findall(rf"((?:(?<!\\){_PLAIN})*)$", before)[0]
        texts = as_texts(f"{start}(?:{inside})")
        return texts if all(text.endswith(tuple(alone)) for text in texts) else alone
    end = re.findall(rf"^(?:\\b)?((?:{_PLAIN}(?![?*{{]))*)", after)[0]
    return as_texts(f"(?:{inside}){end}")


def _in_text(node: Node) -> set[str] | None:
    kind, value = node
    if kind == "AT":
        return {""}
    if node == _SPACE:
        return {" "}
    if kind == "REPEAT" and value[2] == [_SPACE]:
        return {" "} if value[0] else {"", " "}
    return None if spellings([node]) or kind == "BRANCH" else {_ANYTHING}
