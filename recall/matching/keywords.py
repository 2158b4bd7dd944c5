"""The `keywords` trigger: several of a pattern's words, close together."""

from recall.text.words import fold, is_word_char, positions

# Any long file holds a few given words somewhere, so they must stand within this many characters.
WINDOW = 300
_ENDINGS = ("ing", "ies", "ied", "ed", "es", "s", "e", "y")
_SHORTEST_STEM = 4


def stem(word: str) -> str:
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM and not word.endswith("ss"):
            return word[: -len(ending)]
    return word


def stems(pattern: str) -> list[str]:
    return list(dict.fromkeys(stem(word) for word in fold(pattern).split()))


def found_together(pattern: str, folded_text: str) -> list[str]:
    """The stems that stand close together in the text, if there are enough of them."""
    wanted = stems(pattern)
    needed = 2 if len(wanted) <= 4 else 3
    present = [word for word in wanted if word in folded_text]
    if len(present) < needed:
        return []
    hits = sorted(
        (at, word) for word in present for at in positions(word, folded_text) if _is_word(word, at, folded_text)
    )
    last_seen = {}
    for at, word in hits:
        last_seen[word] = at
        near = [other for other, seen in last_seen.items() if at - seen <= WINDOW]
        if len(near) >= needed:
            return near
    return []


def _is_word(word: str, start: int, text: str) -> bool:
    """Whether the stem is a word here, give or take an ending. `_` parts words, as in `drop_column`."""
    end = start + len(word)
    if _joins(word[0]) and _joins(text[start - 1 : start]):
        return False
    return not _joins(word[-1]) or any(
        text.startswith(ending, end) and not _joins(text[end + len(ending) : end + len(ending) + 1])
        for ending in ("", *_ENDINGS)
    )


def _joins(char: str) -> bool:
    return char != "_" and is_word_char(char)
