"""A short, quick hash for names and keys. It is not for secrets."""

# Users have stored these digests, in rule ids and in memory.db. `importlib.util.source_hash` is this function with a
# key that changes in each Python release, and `hashlib` has no SipHash.
from _imp import source_hash


def digest(*parts: str) -> str:
    return source_hash(0, "\0".join(parts).encode(errors="surrogatepass")).hex()
