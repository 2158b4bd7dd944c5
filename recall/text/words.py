"""Comparing text: case folding, whole words and wildcards, all without `re`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_OCCURRENCES = 50_000


def fold(text: str) -> str:
    """The form in which text is compared when case does not matter."""
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    # İ folds to i plus a combining dot, which nobody types in a pattern.
    return normalize("NFC", text.casefold().replace("i\u0307", "i"))


def without_quoting(command: str) -> str:
    """A command with nothing left that could split a word, as in `git pu"sh"`."""
    for quoting in ("\\\n", "\\\r\n", "\\", "$", "'", '"', "`"):
        command = command.replace(quoting, "")
    return command


def is_unspaced(char: str) -> bool:
    """Whether the character is Thai, Japanese or Chinese, where words are not set apart."""
    return "\u0e00" <= char <= "\u0e7f" or "\u3040" <= char <= "\u30ff" or "\u3400" <= char <= "\u9fff"


def is_word_char(char: str) -> bool:
    return (char.isalnum() or char == "_") and not is_unspaced(char)


def positions(part: str, text: str) -> "Iterator[int]":
    start = -1
    for _ in range(MAX_OCCURRENCES):
        if (start := text.find(part, start + 1)) < 0:
            return
        yield start


def count_whole(part: str, text: str, stop_at: int = -1) -> int:
    """How often `part` stands in `text` without running on into a longer word."""
    guard_start, guard_end = is_word_char(part[0]), is_word_char(part[-1])
    count = 0
    for start in positions(part, text):
        end = start + len(part)
        if guard_start and is_word_char(text[start - 1 : start]):
            continue
        if guard_end and is_word_char(text[end : end + 1]):
            continue
        count += 1
        if count == stop_at:
            break
    return count


def wildcard_matches(pattern: str, word: str) -> bool:
    """Whether the whole word fits a pattern in which `*` is any run of characters."""
    if "*" not in pattern:
        return pattern == word
    first, *middle, last = pattern.split("*")
    if not word.startswith(first):
        return False
    position = len(first)
    for piece in middle:
        position = word.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return word.endswith(last) and len(word) - len(last) >= position
