"""Cuts text into the words that the full-text index knows."""

from unicodedata import category, normalize

from recall.text.words import is_unspaced

_STOP_WORDS = """
a about after again all also am an and any are as at be because been before being both but by can could d did do does
doing don done for from had has have having he her here hers him his how i if in into is it its just ll m me more most
my no nor not of off on once only or other our ours out over own re s same she should so some such t than that the their
theirs them then there these they this those through to too under until up us ve very was we were what when where which
while who whom whose why will with would you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def in_one_form(text: str) -> str:
    """A decomposed, half-width or full-width letter becomes the usual one."""
    if text.isascii():
        return text

    return normalize("NFKC", text)


def spaced(text: str) -> str:
    """Scripts that are written without spaces become one word a character, and are then searched as phrases."""
    if text.isascii():
        return text
    return "".join(f" {letter} " if is_unspaced(letter) else letter for letter in in_one_form(text))


def terms_of(text: str) -> list[str]:
    """Lower-case words in order, each once. In a script without spaces, a term is two neighbouring characters."""
    terms: list[str] = []
    for run in "".join(letter if _is_in_a_word(letter) else " " for letter in in_one_form(text).lower()).split():
        pieces = spaced(run).split()
        is_paired = [len(piece) == 1 and is_unspaced(piece) for piece in pieces]
        for number, piece in enumerate(pieces):
            if is_paired[number : number + 2] == [True, True]:
                terms.append(f"{piece} {pieces[number + 1]}")
            elif not (number and is_paired[number] and is_paired[number - 1]):
                terms.append(piece)
    return list(dict.fromkeys(terms))


def _is_in_a_word(letter: str) -> bool:
    if letter.isascii() or letter.isalnum():
        return letter.isalnum()

    return category(letter).startswith("M")
