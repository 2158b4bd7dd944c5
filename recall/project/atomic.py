"""The one way to replace a file: write beside it, sync, rename. A reader sees the old or the new, and never a part."""

import glob
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_ABANDONED_SECONDS = 60
_TRIES_WHILE_OPEN = 20


def replace_file(path: str, data: bytes, mode: int = 0o666, *, sync: bool = True) -> None:
    with replacing(path, mode, sync=sync) as draft, open(draft, "wb") as file:
        file.write(data)


@contextmanager
def replacing(path: str, mode: int = 0o600, *, sync: bool = True) -> Iterator[str]:
    """An empty file to fill, which takes the place of `path` if all goes well. A link at `path` is not followed."""
    if sync:  # What needs no sync is in `state/`, which has its own cleanup.
        _remove_abandoned_drafts(path)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield draft
            if sync:
                os.fsync(file.fileno())
        _rename(draft, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(draft)


def permissions_of(path: str) -> int | None:
    return stat.S_IMODE(os.stat(path).st_mode) if os.path.exists(path) else None


def _rename(draft: str, path: str) -> None:
    """Windows refuses while another process has the file open, which a hook has for some milliseconds."""
    for _ in range(_TRIES_WHILE_OPEN):
        with suppress(PermissionError):
            return os.replace(draft, path)
        time.sleep(0.01)
    return os.replace(draft, path)


def _remove_abandoned_drafts(path: str) -> None:
    """A process that is killed leaves its draft behind."""
    for draft in glob.glob(glob.escape(path) + "." + "[0-9a-f]" * 8 + ".tmp"):
        with suppress(OSError):
            if time.time() - os.lstat(draft).st_mtime > _ABANDONED_SECONDS:
                os.unlink(draft)
