"""Tells cheaply whether a file has changed."""

import os
from collections.abc import Mapping


def stamp_of(path: str) -> str:
    """Inode numbers and change times cannot be committed, so no repository can bring a stamp that fits."""
    try:
        status = os.stat(path)
    except OSError:
        return path
    return f"{path} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def are_unchanged(stamps: Mapping[str, str]) -> bool:
    return all(stamp_of(path) == stamp for path, stamp in stamps.items())
