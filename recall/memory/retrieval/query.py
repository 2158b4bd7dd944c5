"""From what someone typed to what the store is asked. A query is never syntax."""

import re

from recall.text.terms import STOP_WORDS, terms_of

MAX_TERMS = 60
MAX_LITERALS = 5
_SHOUT_WORDS = 4


def search_terms(text: str) -> list[str]:
    """The words to search for. Stop words are dropped, unless they are in capitals or there is nothing else."""
    terms, dropped = terms_of(text), STOP_WORDS - {word.lower() for word in _capitalised_stop_words(text)}
    return ([term for term in terms if term not in dropped] or terms)[:MAX_TERMS]


def _capitalised_stop_words(text: str) -> list[str]:
    is_shouted = text.isupper() and len(text.split()) >= _SHOUT_WORDS
    return [] if is_shouted else [word for word in re.findall(r"\b[A-Z]{2,}\b", text) if word.lower() in STOP_WORDS]


def literals(text: str) -> list[str]:
    """Words such as `C++`, `--dry-run` and `AND`, whose exact form matters and which the index sees only in part."""
    chunks = text.replace("’", "'").split()
    words = [chunk.strip("?!,;:()`\"'“”").rstrip(".") or chunk for chunk in chunks]
    # Beside other words, apostrophes and dashes are only grammar.
    marked = r"\W|_" if len(chunks) == 1 else r"^--?\w|\w[-_/\\.:=@]+\w|\w[+#]|[$@.]\w|&&|\|\|"
    found = [word for word in words if re.search(marked, word) and not word.endswith("'s")]
    return list(dict.fromkeys([*found, *_capitalised_stop_words(text)]))[:MAX_LITERALS]


def is_unseen(literal: str) -> bool:
    """Whether the index, which drops punctuation and case, is left with too little of it to find it by."""
    return all(len(term) == 1 or term in STOP_WORDS for term in terms_of(literal))


def exactness(literal: str, text: str) -> float:
    """1 if the text holds the literal as typed, a half if it has the punctuation in another case, else 0."""
    pattern = r"(?<![A-Za-z0-9-])" * (literal[0].isalnum() or literal[0] == "-") + re.escape(literal)
    pattern += r"(?![A-Za-z0-9])" * literal[-1].isalnum()
    text = text.replace("’", "'")
    if re.search(pattern, text):
        return 1
    return 0.5 if not literal.isalpha() and re.search(pattern, text, re.IGNORECASE) else 0
