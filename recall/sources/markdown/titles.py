"""What a heading says of its section: that it is one lesson, a collection of them, or about the file itself."""

import re
from functools import lru_cache

from recall.sources.distinctive import word_set
from recall.sources.markdown.labels import field_named
from recall.sources.markdown.vocabulary import normalised, pattern, phrases
from recall.text.words import is_unspaced

DATE = re.compile(r"(\d{4})[-/.年]\s?(\d\d?)[-/.月]\s?(\d\d?)日?")
TIME = re.compile(r"\W*(\d\d?):(\d\d)(?::\d\d)?\s*(?:([ap])\.?m\b\.?)?(?:\s*(?:UTC|GMT|Z)\b)?[\s\])*—–:|·-]*", re.I)
_MONTHS = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_ANY_DATE = re.compile(
    rf"{DATE.pattern}|\b\d\d?[/.]\d\d?[/.]\d{{4}}|\b\d{{4}}-\d\d\b|(?:\b\d\d? )?\b{_MONTHS} (?:\d\d?,? )?\d{{4}}", re.I
)
# `[LRN-20260102-001]`, `L12`, `Mistake #3`, `Incident 4:`
_ID = re.compile(
    r"\W{0,4}(?:[A-Z]{1,8}[-_]?\d+[\w-]*(?:\]|\s*[:：.—–·|]|\s-\s)|[A-Z]{1,8}(?:-\d+|\d{3})|[^\W\d]{1,12}\s?#\s?\d+)"
)
_COUNTED = re.compile(r"\W{0,4}([^\W\d]{1,12})\s?\d+\s*(?:[:：.—–(-]|$)")
_NUMBER = re.compile(r"[^\w`]{0,4}\d{1,3}(?:\.\d+)*\s?[.)、:—–-]?\s")
_GROUPS = word_set("phase fase session sprint week day part round wave milestone iteration category section chapter")
_WORDS_OF_A_STATEMENT = 5


def is_about_the_file(title: str) -> bool:
    name = normalised(title)
    if is_dated(title) or has_id(title):
        return False
    opening = pattern("headings", "about_openings").match(name)
    if opening and (opening.end() == len(name) or re.search(r"this|entr|lesson|learning|gotcha|mistake|file", name)):
        return True
    return name in phrases("headings", "about") or bool(re.match(r"(example|template|sample)( entry)?\s*[:—]", name))


@lru_cache(4096)
def is_collection(title: str) -> bool:
    """`Lessons`, `Known gotchas`, a date alone, a dated session, or no title at all."""
    name = normalised(without_dates(title))
    if not any(map(str.isalpha, name)):
        return not has_id(title)
    if has_id(title) or "`" in title:
        return False
    if is_dated(title) and name.rstrip(" #0123456789") in _GROUPS:
        return True
    if pattern("headings", "collection").search(name) and not pattern("before", "wrong").match(name):
        return length_in_words(name) <= 7
    ends_like_one = any(found.end() == len(name) for found in pattern("headings", "short_collection").finditer(name))
    return bool(field_named(title)) or (ends_like_one and length_in_words(name) <= 3 and not is_dated(title))


def mentions_a_collection(title: str) -> bool:
    return bool(pattern("headings", "collection", "short_collection").search(title.lower()))


def is_statement(title: str) -> bool:
    """Whether it reads as a lesson's own title rather than as a topic."""
    if has_id(title) or (is_dated(title) and not is_collection(title)):
        return True
    topics = re.split(r"\s[/&+]\s|, | and ", normalised(title))
    is_long = max(map(length_in_words, topics)) >= _WORDS_OF_A_STATEMENT
    name = normalised(title)
    has_a_verb = pattern("headings", "sentence").search(name) or pattern("headings", "order").match(name)
    return is_long or bool(pattern("text", "warning").search(name) or (has_a_verb and length_in_words(name) > 2))


@lru_cache(4096)
def has_id(title: str) -> bool:
    counted = _COUNTED.match(without_dates(title))
    return bool(_ID.match(title) or TIME.match(title) or (counted and counted[1].lower() not in _GROUPS))


def is_bare_id(title: str) -> bool:
    """An id and at most a category, which says nothing of the lesson."""
    return bool(re.fullmatch(r"\W*[A-Z]{2,5}-\d{8}-\w++\W*+[\w.:/-]*", title))


def is_numbered(title: str) -> bool:
    return has_id(title) or bool(_NUMBER.match(title))


def is_dated(title: str) -> bool:
    return bool(_ANY_DATE.search(title))


def without_dates(title: str) -> str:
    return _ANY_DATE.sub("", title)


def length_in_words(text: str) -> float:
    unspaced = sum(map(is_unspaced, text))
    return (
        len(re.findall(r"[^\s\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff&/—–+-][^\s\u3040-\u9fff]*", text)) + unspaced / 2
    )
