"""Finds damage in a SQLite store, and keeps a file that cannot be opened under a name that `doctor` looks for."""

import os
import sqlite3
import time
from contextlib import closing, suppress

from recall.memory.store.base import WAIT_SECONDS, StoreError
from recall.memory.store.sqlite_reading import connect_for_reading
from recall.memory.store.sqlite_schema import MIGRATIONS
from recall.project.state import State

_MARK = ".damaged-"


class DamagedStoreError(StoreError):
    pass


def set_aside(path: str, inode: int) -> DamagedStoreError:
    """Move the file and its log, unless another process has already, and return the error that says so."""
    with State(os.path.join(os.path.dirname(path), "state")).lock(), suppress(FileNotFoundError):
        if os.stat(path).st_ino == inode:
            aside = f"{path}{_MARK}{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
            for suffix in ("-wal", "-shm", ""):
                with suppress(FileNotFoundError):
                    os.rename(path + suffix, aside + suffix)
    kept = " and ".join(files_set_aside(path)[-1:])
    remedy = "Bring back a backup with `recall restore FILE`, or repeat this to start an empty store"
    return DamagedStoreError(f"{path} was damaged, and is kept as {kept}. {remedy}")


def files_set_aside(path: str) -> list[str]:
    folder, name = os.path.split(path)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    kept = (found for found in names if found.startswith(name + _MARK) and not found.endswith(("-wal", "-shm")))
    return [os.path.join(folder, found) for found in sorted(kept)]


_TO_MEND = "`recall restore` a backup; the damaged file will be kept aside"


def fault_in(path: str, *, thorough: bool = True) -> str:
    """What is wrong, with the remedy, in words that follow the file's name; or ""."""
    if not os.path.getsize(path):
        return f"is damaged (it is empty); {_TO_MEND}"
    try:
        with closing(connect_for_reading(path, WAIT_SECONDS)) as connection:
            if connection.execute("PRAGMA user_version").fetchone()[0] > len(MIGRATIONS):
                return "was written by a newer recall, so it is read-only here; upgrade"
            verdict = connection.execute("PRAGMA quick_check(1)").fetchone()[0] if thorough else "ok"
    except sqlite3.OperationalError as error:
        return f"cannot be read ({error}); check its permissions, and that nothing holds it locked"
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    return "" if verdict == "ok" else f"is damaged ({verdict}); {_TO_MEND}"
