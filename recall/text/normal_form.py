"""The form in which two notes are the same text. Stored fingerprints are made from it, so it must not change."""

import re
import unicodedata
from functools import lru_cache

_CODE = r"^[(\"']*(?:--?\w|[`$%~]|\.\w)|\w_|_\w|[/\\=]|\w\.[A-Za-z]|\w\(|^[a-z]{2,}[A-Z][a-z]"
_CODE_OR_CHUNK = re.compile(r"```.*?```|`[^`\n]+`|[^\s`]+|`", re.DOTALL)


@lru_cache(4096)
def is_code(chunk: str) -> bool:
    """Whether case may matter in this run of text: a code span, a flag, a path or an identifier."""
    return bool(re.search(_CODE, chunk))


def normalised(text: str) -> str:
    """The text without the case, spacing and end punctuation of its prose. Code and flags stay as they are."""
    text = re.sub(r"[\u200b\ufeff]", "", unicodedata.normalize("NFC", text)).replace("’", "'")
    spaced = " ".join(text.split()) if "`" not in text else text.strip()
    bare = _without_end_punctuation(spaced)
    folded = _CODE_OR_CHUNK.sub(lambda chunk: chunk[0] if is_code(chunk[0]) else chunk[0].casefold(), bare)
    return re.sub(r"(?s)(```.*?```|`[^`\n]+`)|\s+", lambda found: found[1] or " ", folded)


def _without_end_punctuation(text: str) -> str:
    """The dots of `git add .`, `cd ..` and `go test ./...` are operands."""
    bare = text.rstrip(".!?;,:…。！？")
    if text[len(bare) :].startswith(".") and bare[-1:] in (" ", "/"):
        return text
    return bare.rstrip() or text
