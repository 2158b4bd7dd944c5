"""English stems, by Snowball."""

from functools import lru_cache

from Stemmer import Stemmer


@lru_cache(8192)
def stem(word: str) -> str:
    """Makes one word of "drop", "drops" and "dropped". Names and code stay as they are."""
    return str(Stemmer("english", 0).stemWord(word)) if word.isalpha() and word.islower() else word
