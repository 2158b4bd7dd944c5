"""How two notes compare by their words alone: what they share, and whether they may disagree."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from recall.text.normal_form import is_code, normalised
from recall.text.stemming import stem
from recall.text.terms import STOP_WORDS
from recall.text.words import UNSPACED

LETTER = rf"[^\W{UNSPACED}]"
WORD = rf"[{UNSPACED}]|(?:(?<![\w-])--?|(?<![\w.])[.$])?{LETTER}+(?:[-./:=@']+{LETTER}+)*(?:\+\+|#)?|[<>!=]=|[<>]"
# Single letters are stop words only as the ends of contractions, which are spelled out here.
_EMPTY_WORDS = (STOP_WORDS - {"d", "m", "s", "t"}) | {"each", "every", "must", "please", "shall"}
CONTRACTED = {"can't": "can not", "cannot": "can not", "won't": "will not", "dont": "do not"}

IRREGULAR = {"built": "build", "sent": "send", "ran": "run", "kept": "keep", "made": "make", "written": "write"}


def words_of(text: str) -> list[str]:
    """Prose in lower case, and code as written. In scripts that have no spaces, each character is a word."""
    found = re.findall(WORD, unicodedata.normalize("NFKC", text).replace("’", "'"))
    return [word for chunk in found for word in ([chunk] if is_code(chunk) else _plain_words(chunk.casefold()))]


def _plain_words(chunk: str) -> list[str]:
    if chunk.isalpha() and chunk not in CONTRACTED:
        return [chunk]
    spelled = re.sub(r"'(?:s|re|ve|ll|d|m)$", "", CONTRACTED.get(chunk, chunk).replace("n't", " not"))
    return re.sub(r"^([\d.]+)([a-z]{1,7})$", r"\1 \2", spelled).replace("-", " ").split()


def content_words(words: Iterable[str]) -> list[str]:
    return [word for word in words if word not in _EMPTY_WORDS]


@lru_cache(4096)
def root_of(word: str) -> str:
    """The stem, also of an irregular verb."""
    return stem(IRREGULAR.get(word, word))


_NEGATIONS = """
not no non never none nothing nobody neither nor without except avoid rarely seldom hardly stop stopped forbidden banned
disallowed prohibited deprecated
"""
# These are too common to count as content.
_OPPOSITES = "on/off in/out to/from before/after over/under up/down and/or all/some must/can only/also is/was"
NEGATIONS = frozenset(_NEGATIONS.split())
OPPOSITES = [set(pair.split("/")) for pair in _OPPOSITES.split()]
LONGEST_EXCHANGE = 12
CHANGE = re.compile(r"\b(?:moved|switched|migrated|replaced|changed|renamed|instead|no longer|now)\b", re.IGNORECASE)


class Differences(NamedTuple):
    only_stored: list[str]
    only_new: list[str]
    conflicts: bool
    reordered: bool


def word_overlap(a: str, b: str) -> float:
    """How alike two notes are, from 0 to 1 as the model's cosine is: 0.75 is related, and 0.90 a likely duplicate."""
    first, second = subjects_of(a), subjects_of(b)
    if not first or not second:
        return float(normalised(a) == normalised(b))
    shared = 2 * len(first & second) / (len(first) + len(second))
    # The root puts three words shared in five at 0.77, and five in six at 0.91.
    return float(shared**0.5)


@lru_cache(8)  # A new card is held against some twenty others.
def subjects_of(text: str) -> frozenset[str]:
    """What a note is about, whether it affirms or denies it."""
    return frozenset(root_of(word.casefold()) for word in _claims(words_of(text)))


def differences(stored: str, new: str) -> Differences:
    """The words that only one note has, and whether the two may disagree."""
    old_words, new_words = words_of(stored), words_of(new)
    only_stored, only_new = _missing_from(new_words, old_words), _missing_from(old_words, new_words)
    conflicts = (
        _numbers_differ(old_words, new_words)
        or _negations_differ(old_words, new_words)
        or _is_replacement(only_stored, only_new)
        or _is_exchange(old_words, new_words)
        or (not only_stored and not only_new and _symbols(stored) != _symbols(new))
        or bool(CHANGE.search(new) and not CHANGE.search(stored) and _claims(only_new))
    )
    return Differences(only_stored, only_new, conflicts, _is_reordered(old_words, new_words))


def _missing_from(others: list[str], words: list[str]) -> list[str]:
    stems = {root_of(word) for word in others}
    return [word for word in dict.fromkeys(words) if root_of(word) not in stems]


def _claims(words: list[str]) -> list[str]:
    return [word for word in content_words(words) if word not in NEGATIONS]


def _symbols(text: str) -> set[str]:
    """What is neither a word nor the punctuation of prose, as in `^1.2`, `UTC+1` and `&&`."""
    return set(re.findall(r"""[^\w\s.,;:!?'"`()‘’“”…–—。，、-]""", text))


def _numbers_differ(old: list[str], new: list[str]) -> bool:
    first, second = ([word for word in words if word[0].isdigit()] for words in (old, new))
    return bool(first and second) and first != second


def _negated(words: list[str]) -> list[set[str]]:
    """What each negation applies to: the next two words of content."""
    following = (_claims(words[place : place + 12]) for place, word in enumerate(words) if word in NEGATIONS)
    return [{root_of(word) for word in claims[:2]} - {root_of("use")} for claims in following]


def _negations_differ(old: list[str], new: list[str]) -> bool:
    first, second = _negated(old), _negated(new)
    if len(first) != len(second):
        return True
    return any(a != b and not a & b for a, b in zip(first, second, strict=True))


def _is_replacement(only_stored: list[str], only_new: list[str]) -> bool:
    if any(len(pair & {*only_stored}) == len(pair & {*only_new}) == 1 for pair in OPPOSITES):
        return True
    return bool(_claims(only_stored) and _claims(only_new))


def _is_exchange(old: list[str], new: list[str]) -> bool:
    """All is alike but one word ("must", "may"), or two phrases that changed places ("A calls B", "B calls A")."""
    if len(old) != len(new):
        return False
    places = [place for place in range(len(old)) if root_of(old[place]) != root_of(new[place])]
    if not places or places[-1] - places[0] >= LONGEST_EXCHANGE:
        return False
    before, after = (words[places[0] : places[-1] + 1] for words in (old, new))
    if len(places) == 1:
        return bool(_claims(before + after))
    return any(
        after == before[end:] + before[start:end] + before[:start] and not {"and", "or"} & {*before[start:end]}
        for start, end in combinations(range(1, len(before)), 2)
    )


def _is_reordered(old: list[str], new: list[str]) -> bool:
    first, second = (dict.fromkeys(map(root_of, _claims(words))) for words in (old, new))
    return [word for word in first if word in second] != [word for word in second if word in first]
