"""Front matter as people write it, which often is not valid YAML: `globs: *.mdx`, or a colon in a description."""

import json
import re
from typing import Any, NamedTuple

import yaml

MAX_LENGTH = 20_000
_FRONT_MATTER = re.compile(r"[\ufeff\s]*+---[ \t]*+\n((?:.*+\n)*?)(?:---|\.\.\.)[ \t]*+(?:\n|\Z)")
_KEY = r"""["']?(\w[\w .-]{0,80}?)["']?[ \t]*:"""
_ENTRY = re.compile(_KEY + r"(.*)", re.DOTALL)
_LINE = re.compile(r"( *(?:- +)*)([\w.-]+ *:(?: +|$))?(.*)")
_BLOCK_TEXT = re.compile(r"[|>][+-]?\d?")


class FrontMatter(NamedTuple):
    fields: dict[str, Any]
    """Values are text, or lists and dicts of text: `true` and `3` stay as written."""
    body: str
    body_first_line: int


def split_front_matter(text: str, *, verbatim: bool = False) -> FrontMatter:
    """Parts a file's front matter from its body.

    Never raises. With `verbatim`, values are patterns: `[a-z]` is no list, and ` #` starts no comment.
    """
    found = _FRONT_MATTER.match(text, 0, MAX_LENGTH)
    if not found or not _starts_with_a_field(found[1]):
        return FrontMatter({}, text, 1)
    fields = {}
    for entry in _entries(found[1]):
        if named := _ENTRY.match(entry):
            fields[named[1]] = _value(named[2], verbatim)
    return FrontMatter(fields, text[found.end() :], found[0].count("\n") + 1)


def _starts_with_a_field(block: str) -> bool:
    """Otherwise the dashes are horizontal rules, and what stands between them is text."""
    lines = [line for line in block.splitlines() if line.strip() and not re.match(r"\s*#(?!#+ )", line)]
    return bool(_ENTRY.match(lines[0])) if lines else not block.strip()


def _entries(block: str) -> list[str]:
    """Each top-level field with the lines below it, so that one bad field cannot spoil the others."""
    return re.split(r"\n(?=[\w\"'])", block)


def _value(written: str, verbatim: bool) -> object:
    as_written = "value: " + written.lstrip(" \t")
    repaired = _with_values_quoted(as_written)
    for attempt in (repaired, as_written) if verbatim else (as_written, repaired):
        if (value := _load(attempt)) is not None:
            return value
    return _unquoted(" ".join(written.split()))


def _load(entry: str) -> object:
    class Loader(yaml.BaseLoader):
        def fetch_alias(self) -> None:
            raise yaml.YAMLError  # Here `*name` is a glob, and real aliases can expand without bound.

        fetch_anchor = fetch_tag = fetch_alias

    try:
        return yaml.load(entry, Loader)["value"]
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None


def _with_values_quoted(entry: str) -> str:
    lines, block_indent = [], None
    for line in entry.split("\n"):
        line = re.sub(r"^[ \t]+", lambda indent: indent[0].expandtabs(2), line).rstrip()
        lead, key, value = _LINE.findall(line)[0]
        if block_indent is None or (line and len(line) - len(line.lstrip()) <= block_indent):
            block_indent = len(lead) if _BLOCK_TEXT.fullmatch(value) else None
            if value and block_indent is None and (key or "-" in lead):
                line = lead + key + json.dumps(_unquoted(value), ensure_ascii=False)
        lines.append(line)
    return "\n".join(lines)


def _unquoted(value: str) -> str:
    quoted = re.fullmatch(r"""(["'])((?:\\.|\1\1|(?!\1).)*+)\1(?:\s+#.*)?""", value)
    if not quoted:
        return value[1:-1] if len(value) > 1 and value[0] == value[-1] == "'" else value
    if quoted[1] == "'":
        return quoted[2].replace("''", "'")
    # Someone who wrote "\\s" escaped for YAML; someone who wrote "\s" or "\b" did not.
    is_escaped = "\\" not in re.sub(r'\\[\\"]', "", quoted[2])
    return re.sub(r"\\(.)", r"\1", quoted[2]) if is_escaped else quoted[2]
