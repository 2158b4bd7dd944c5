"""Reads SQLite files that are not ours to change, and writes files whole."""

import os
import shutil
import sqlite3
import stat
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path

from recall.problems import RecallError
from recall.project import atomic

_HEADER = b"SQLite format 3\0"
_LOGS = ("-wal", "-journal")
_ATTEMPTS = 5


def is_sqlite(path: str) -> bool:
    """Whether a file is a database. Never ask of the open store: closing a file drops this process's locks on it."""
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(_HEADER)) == _HEADER


@contextmanager
def private_copy(path: str) -> Iterator[str]:
    """Opens a scratch copy of another tool's database.

    Even a read-only connection leaves -wal and -shm files, and an immutable one misses the rows in the log.
    """
    with tempfile.TemporaryDirectory() as folder:
        yield _copied(os.path.realpath(path), os.path.join(folder, "copy.db"))


@contextmanager
def reading(path: str, glance: bool = False) -> Iterator[sqlite3.Connection]:
    """A glance is quick, as it reads a file with no log where it is, but a writer could disturb it."""
    is_in_place = glance and not any(_states(os.path.realpath(path))[1:])
    try:
        with nullcontext(path) if is_in_place else private_copy(path) as file:
            address = Path(file).absolute().as_uri() + "?immutable=1" * is_in_place
            with closing(sqlite3.connect(address, uri=True)) as connection:
                connection.execute("PRAGMA trusted_schema = OFF")
                yield connection
    except sqlite3.Error as error:
        raise RecallError(f"{path} cannot be read ({error}); use an intact copy of it") from error


def table_names(connection: sqlite3.Connection) -> set[str]:
    """The plain tables. Views and virtual tables would run a query or an extension of the file's choosing."""
    return {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage")}


def replacing(path: str) -> AbstractContextManager[str]:
    """An owner-only file to fill, which takes the place of `path` if all goes well."""
    target = os.path.realpath(path)
    if os.path.exists(path) and not os.path.isfile(path):
        raise RecallError(f"{path} is not a plain file; give the name of a file")
    os.makedirs(os.path.dirname(target), 0o700, exist_ok=True)
    return atomic.replacing(target)


def _copied(path: str, copy: str) -> str:
    for _ in range(_ATTEMPTS):
        before = _states(path)
        with suppress(FileNotFoundError):
            for suffix, state in zip(("", *_LOGS), before, strict=True):
                Path(copy + suffix).unlink(missing_ok=True)
                if state:
                    shutil.copyfile(path + suffix, copy + suffix)
        if _states(path) == before:
            return copy
    raise RecallError(f"{path} keeps changing; close the program that writes it, and try again")


def _states(path: str) -> list[tuple[int, int] | None]:
    states: list[tuple[int, int] | None] = []
    for file in (path + suffix for suffix in ("", *_LOGS)):
        try:
            status = os.lstat(file)
        except FileNotFoundError:
            states.append(None)
        else:
            states.append((status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None)
    return states
