"""How often a piece of text stands in ordinary source code, for a project that has too little code to tell."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from recall.sources.derive.code import is_compound
from recall.sources.distinctive import is_common

PIECE_LINES = 30
_TOKEN = re.compile(r"\w+|[=!<>]=+|->|=>|::|\S")
_TABLES = ("common_code.txt", "common_code_estimated.txt")


def features(text: str) -> set[str]:
    """The words of a text, alone and with their neighbours: `os.path(` has `os`, `os.`, `os.path`, `.path(` ..."""
    tokens = [(token, token[0].isalnum() or token[0] == "_") for token in _TOKEN.findall(text.lower())]
    found = {token for token, is_word in tokens if is_word}
    found |= {
        f"{a}␣{b}" if a_is_word and b_is_word else a + b
        for (a, a_is_word), (b, b_is_word) in pairwise(tokens)
        if a_is_word or b_is_word
    }
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    return found | {
        a + b + c for (a, a_is_word), (b, b_is_word), (c, c_is_word) in triples if a_is_word == c_is_word != b_is_word
    }


def everyday_rate(pattern: str) -> float:
    """About how many in a hundred pieces of code hold the pattern. It is no more common than its rarest feature."""
    word = pattern.strip("'\"_").removesuffix(":")
    is_a_word = word.isalnum() and not is_compound(word)
    unlisted = 0.1 if is_a_word else 0.002
    if is_a_word and (len(word) < 4 or is_common(word.lower())):
        return 100
    return min((_rates().get(feature, unlisted) for feature in features(pattern)), default=100)


@cache
def _rates() -> dict[str, float]:
    rates: dict[str, float] = {}
    for table in _TABLES:
        for line in Path(__file__).with_name(table).read_text(encoding="utf-8").splitlines():
            if line[:1].isdigit():
                rate, *listed = line.split()
                for feature in listed if table == _TABLES[0] else (part for text in listed for part in features(text)):
                    rates[feature] = max(rates.get(feature, 0), float(rate))
    return rates
