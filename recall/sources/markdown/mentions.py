"""The code spans of a text, and what the words around each say of it: wrong way, right way, or just the subject."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from recall.sources.markdown.labels import Field, field_named, split_label
from recall.sources.markdown.titles import length_in_words
from recall.sources.markdown.vocabulary import pattern

SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)(.{1,400}?)(?<!`)\1(?!`)")
SLOT = "\ufffc"
_CUES = ("wrong", "contrast", "story", "wrong_if_next", "use", "order", "right", "neutral", "preposition", "pointer")
_CLAUSE_END = re.compile(r"[.!?;](?:\s|$)|[。；！？]|\s[—–-]\s|——")
_JOINER = re.compile(r"[\s,/、，]*(?:(?:or|and|nor|oder|und|o|y|ou|et|или|и|或|和|や)\s*)?")
_FILLER = re.compile(r"\b(e\.g|i\.e|etc|vs|cf|z\.b)\.|,? (ever|under any circumstances|for any reason)\b,?")
_ORDER_MAY_FOLLOW = re.compile(r"(^\W*|[,:(]\s*|\b(but|so|then|please|you|we|must|should|also|just|and)\s+)$")
_AFTER_A_BREAK = re.compile(r"[,，:(（→>]\s*$")
_LEADS_TO_THE_FIX = re.compile(r"(→|->|=>|⇒|\s\|)\s*(use\s*)?$")
_NOUN = re.compile(r"^(?:call|cast|method|function|flag|command|import|helper|api)s? ")
_REACH_IN_WORDS = 6


class Role(IntEnum):
    """The lower, the better a trigger."""

    WRONG = 0
    TITLE = 1
    LEAD = 2
    """The subject that a lesson opens with."""
    SUBJECT = 3
    ASIDE = 4
    RIGHT = 5


class Mention(NamedTuple):
    code: str
    role: Role
    clause: str = ""
    """The words around it, in lower case, with a SLOT for each span."""
    language: str = ""
    """Set for a line of a code block."""
    is_blamed: bool = False
    """Whether its sentence or its field tells the cause."""


def mentions_in(text: str, field: Field | None = None, subject: Role = Role.SUBJECT) -> Iterator[Mention]:
    if "`" not in text:
        return
    text = text.replace(SLOT, "")
    spans = (found[2].strip() for found in SPAN.finditer(text))
    words = _FILLER.sub("", re.sub(r"[*]|(?<!\w)_|_(?!\w)", "", SPAN.sub(SLOT, text)).lower().replace("’", "'"))
    for number, clause in enumerate(_CLAUSE_END.split(words)):
        label, rest = split_label(clause.strip())
        if named := field_named(label):
            field, clause = named, rest
        elif number and field is Field.WRONG:
            field = None  # What follows the wrong way explains it.
        if SLOT in clause:
            blames = field is Field.PROBLEM or bool(pattern("text", "blame").search(clause))
            yield from (Mention(next(spans), role, clause, "", blames) for role in _roles(clause, field, subject))


def _roles(clause: str, field: Field | None, subject: Role) -> list[Role]:
    gaps = clause.split(SLOT)
    reader = _Reader(clause, field, subject)
    for before, after in pairwise(gaps):
        reader.read(before, after)
    return reader.roles


class _Reader:
    """Goes through one clause. The latest cue before a span decides its role, unless one right after it overrules."""

    def __init__(self, clause: str, field: Field | None, subject: Role) -> None:
        self.roles: list[Role] = []
        self._prefers, self._replaces = "prefer" in clause, bool(re.search(r"replac|swap|migrat", clause))
        self._is_about_absence = bool(re.search(r"\b(yet|needed|required|found|exists|if|when)\b", clause))
        self._is_fix, self._is_banned = field is Field.FIX, field is Field.WRONG
        self._is_story = field in (Field.WRONG, Field.PROBLEM, Field.SYMPTOM)
        self._neutral = Role.ASIDE if field in (Field.FIX, Field.META) else subject
        self._role = {Field.WRONG: Role.WRONG, Field.FIX: Role.RIGHT}.get(field or Field.CONTEXT, self._neutral)
        self._has_found_code = False

    def read(self, before: str, after: str) -> None:
        if not (self.roles and _JOINER.fullmatch(before)):
            self._read_cues(before)
        self._has_found_code = True
        after = after.lstrip(" )）")
        if pattern("after", "wrong").match(_NOUN.sub("", after)):
            self.roles.append(Role.WRONG)
            self._role = Role.RIGHT if not after[0].isascii() else self._neutral
        elif self._is_followed_by_praise(after):
            self.roles.append(Role.RIGHT)
        else:
            self.roles.append(self._role)

    def _is_followed_by_praise(self, after: str) -> bool:
        is_open = (self._role is not Role.WRONG and not self._is_story) or (self._is_banned and after[:7] == "instead")
        return is_open and not after.startswith("instead of") and bool(pattern("after", "right").match(after))

    def _read_cues(self, gap: str) -> None:
        cued_at = 0
        if (self.roles or (self._is_banned and len(gap.split()) > 1)) and _LEADS_TO_THE_FIX.search(gap):
            if self._is_fix and len(self.roles) == 1 and "|" not in gap:
                self.roles[0] = min(self.roles[0], Role.SUBJECT)  # The fix is to change this into that.
            self._role = Role.RIGHT
            return
        if self.roles and self._role is Role.WRONG and re.match(r"\s*[:(（：]|\s*[,，]\s*\w", gap):
            self._role = self._neutral
        if self._prefers and (over := re.search(r"\bover\b|^\s*to\s*$" if self.roles else r"\bover\b", gap)):
            self._role, self._has_found_code, cued_at = Role.WRONG, False, over.end()
        for cue in pattern("before", *_CUES).finditer(gap, cued_at):
            role = self._role_after(cue[0], gap[: cue.start()], gap[cued_at : cue.start()], gap[cue.end() :])
            if role is not None:
                self._role, self._has_found_code, cued_at = role, False, cue.end()
        is_out_of_reach = length_in_words(gap[cued_at:]) > _REACH_IN_WORDS or re.search(r"[,，)]\s*\w", gap[cued_at:])
        if is_out_of_reach and not (self._is_fix and self._role is Role.RIGHT):
            self._role = self._neutral

    def _role_after(self, cue: str, before: str, since_last_cue: str, after: str) -> Role | None:
        kind = next(kind for kind in _CUES if pattern("before", kind).fullmatch(cue))
        is_negated = self._role is Role.WRONG and not self._has_found_code and not re.search(r"[,，:]", since_last_cue)
        if kind == "wrong":
            is_an_order = _ORDER_MAY_FOLLOW.search(before) and not re.search(r"\b(that|which)\b", before)
            only_describes = cue in ("don't", "dont", "do not", "avoid", "avoiding") and not is_an_order
            return self._neutral if only_describes else Role.WRONG
        if kind == "contrast":
            return self._contrast()
        if kind in ("use", "order") and _AFTER_A_BREAK.search(before) and (self.roles or len(before.split()) > 1):
            return Role.RIGHT  # A new order, as in "no emoji (use `icon`)".
        if kind == "story":
            self._is_story = not self._is_fix and (self._is_story or not re.search(r"\b(is|are|be|when)\s+$", before))
        elif kind == "wrong_if_next":
            is_next = length_in_words(after) <= (cue != "no")
            if re.search(r"\b(is|are|has|have|had|do\w*)\s+$", before):
                return Role.RIGHT if is_next and cue == "no" else None  # What is lacking is not what is wrong.
            if is_next and cue == "not" and self.roles and before.strip() == "," and not self._is_story:
                return self._contrast()
            is_next = is_next and not (cue == "no" and self._is_about_absence)
            return (Role.RIGHT if self._is_story and cue in ("no", "not") else Role.WRONG) if is_next else None
        elif kind == "use":
            return None if is_negated or self._is_story else Role.RIGHT
        elif kind == "order":
            is_an_order = _ORDER_MAY_FOLLOW.search(before) and not (is_negated or self._is_story)
            return Role.RIGHT if is_an_order else None
        elif kind == "right":
            return Role.RIGHT
        elif kind == "preposition":
            if self._replaces and self._role is Role.WRONG and cue in ("with", "to", "by") and self._has_found_code:
                return Role.RIGHT
            if self._has_found_code and self._role is Role.RIGHT and cue not in ("from", "via", "as", "by", "of"):
                return Role.ASIDE
            return Role.ASIDE if self._has_found_code and self._role is Role.WRONG else None
        else:
            return Role.RIGHT if kind == "pointer" else self._neutral
        return None

    def _contrast(self) -> Role:
        if not self._is_story:
            self.roles = [*self.roles[:-1], Role.RIGHT] if self.roles[-1:] == [self._role] else self.roles
            return Role.WRONG
        if self.roles:
            self.roles[-1] = Role.WRONG
        return Role.RIGHT
