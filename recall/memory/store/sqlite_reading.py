"""Opens a SQLite file without writing anything."""

import os
import sqlite3


def connect_for_reading(path: str, wait: float) -> sqlite3.Connection:
    """Opens a store read-only, also in a folder where SQLite cannot make the two files that it keeps beside one."""
    address = "file:" + path.replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    connection = sqlite3.connect(f"{address}?mode=ro", timeout=wait, uri=True, check_same_thread=False)
    try:
        connection.execute("PRAGMA user_version")
    except sqlite3.DatabaseError as error:
        connection.close()
        has_log = os.path.exists(path + "-wal") and os.path.getsize(path + "-wal")
        if has_log or not is_refused_write(error):
            raise
        # With no log, all that was committed is in the file itself.
        return sqlite3.connect(f"{address}?immutable=1", uri=True, check_same_thread=False)
    return connection


def is_refused_write(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
