"""Picks the words of a heading that say what it is about."""

import re
from pathlib import Path

from recall.text.stemming import stem
from recall.text.words import UNSPACED, fold, is_unspaced

MAX_WORDS = 8
_HIRAGANA = "\u3040-\u309f"  # It spells Japanese grammar, and so parts the words that carry meaning.
_WORD = re.compile(rf"(?:(?![{_HIRAGANA}])(?![\u30fb])[{UNSPACED}])+|[^\W_{UNSPACED}]+")
_LISTING = Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8")
_COMMON = {stem(word) for line in _LISTING.splitlines() if not line.startswith("#") for word in line.split()}


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def is_common(word: str) -> bool:
    return stem(word) in _COMMON


def distinctive_words(heading: str) -> list[str]:
    by_stem: dict[str, str] = {}
    for word in _WORD.findall(fold(heading)):
        long_enough = 2 if is_unspaced(word[0]) else 3
        if long_enough <= len(word) <= 60 and not word.isdigit() and not is_common(word):
            by_stem.setdefault(stem(word), word)
    longest = sorted(by_stem.values(), key=len, reverse=True)[:MAX_WORDS]
    return [word for word in by_stem.values() if word in longest]
