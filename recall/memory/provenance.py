"""Whether the file that a card was drawn from is still the same.

This is worked out at each reading and never saved, so a card that is stale on one branch is not stale on the others.
"""

import os
from hashlib import sha256

MAX_FILE_BYTES = 50 * 1024 * 1024


def file_hash(root: str, path: str) -> str:
    """The hash of a file, whatever its line ends, or "" if there is no such file of a size to read."""
    path = os.path.join(root, path)
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > MAX_FILE_BYTES:
            return ""
        with open(path, "rb") as file:
            return sha256(file.read().replace(b"\r\n", b"\n")).hexdigest()
    except (OSError, ValueError):
        return ""


def has_changed(root: str, path: str, known_hash: str) -> bool:
    return bool(known_hash) and file_hash(root, path) != known_hash
