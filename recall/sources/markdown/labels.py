"""The label that opens a field, such as `**Fix:**`, and what it says of the text after it."""

import re
from enum import StrEnum
from functools import lru_cache

from recall.sources.markdown.vocabulary import names_in, normalised, phrases


class Field(StrEnum):
    WRONG = "wrong"
    PROBLEM = "problem"
    SYMPTOM = "symptom"
    FIX = "fix"
    RULE = "rule"
    CONTEXT = "context"
    META = "meta"


REMEDIES = (Field.FIX, Field.RULE)
_FIELDS = {phrase: Field(name) for name in names_in("fields") for phrase in phrases("fields", name)}
_BOLD = re.compile(r"[^\w*`\[]{0,6}(\*\*|__)(?P<name>\S.{0,300}?)\1(?P<colon>\s*[:：]|\s+[—–-]\s)?\s*", re.S)
_PLAIN = re.compile(r"(?P<name>[^:：`.,;。\n]{1,40})(?::(?:[*_]?\s+|$)|：)")
_FORBIDS = re.compile(r"(never|do not|don't|avoid)( (do|use|run|write|call|edit))?( (this|these|the following))?")
_CROSS, _TICK = re.compile(r"[\s*#/-]*[❌✗✘🚫⛔]"), re.compile(r"[\s*#/-]*[✅✓✔]")


@lru_cache(4096)
def split_label(text: str) -> tuple[str, str]:
    """The words in bold or before a colon that the text opens with, if any, and the rest."""
    found = _BOLD.match(text) or _PLAIN.match(text)
    if not found:
        return "", text
    name, rest = found["name"].strip(), text[found.end() :]
    inner = _PLAIN.match(name + " ")
    if inner and field_named(inner["name"]) and name[inner.end() :]:  # As in `**Fix: pin it**`.
        return inner["name"], f"{name[inner.end() :]} {rest}".strip()
    if found.re is _BOLD and rest and not found["colon"] and field_named(name) and name[-1] not in ":：.":
        return "", text  # As in `**Never** do that`.
    return name.rstrip(":： "), rest


def opens_in_bold(text: str) -> bool:
    return bool(_BOLD.match(text))


@lru_cache(4096)
def field_named(name: str) -> Field | None:
    """The field that a label stands for. Of a double name such as `Fix / Prevention`, the first known one counts."""
    if not name or len(name) > 60:
        return None
    name = normalised(name)
    parts = [_FIELDS.get(part.strip()) for part in re.split(r"/|&|\+| and |与|和", name)]
    return _FIELDS.get(name) or (parts[0] if all(parts) else None)


def field_of(text: str) -> Field | None:
    """The field that a text belongs to, going by its label or by the cross or tick before it."""
    marked = Field.WRONG if _CROSS.match(text) else Field.FIX if _TICK.match(text) else None
    label, value = split_label(text)
    return (
        marked or field_named(label) or (Field.WRONG if not value and _FORBIDS.fullmatch(normalised(label)) else None)
    )
