"""One connection to PostgreSQL, which hangs up on a frozen server. The only module that imports psycopg."""

import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from math import inf
from threading import Event, Thread
from typing import Any

from recall.memory.store import postgres_url
from recall.memory.store.base import StoreError

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict
    from psycopg.pq import TransactionStatus
except ImportError as error:
    _REMEDY = "install recall again with its extra [postgres]"
    raise StoreError(f"the store is on PostgreSQL, but psycopg cannot be loaded; {_REMEDY}") from error

PATIENCE_SECONDS = 10.0
"""How long a server may take over a statement before it counts as down."""
_DEFAULTS = {"connect_timeout": 2, "application_name": "recall"}
# These last for one transaction, as behind a pooler the next may be a teammate's.
_SETTINGS = "SET LOCAL search_path = recall; SET LOCAL jit = off; SET LOCAL recall.member = ?"
_BEGIN = """
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = ?;
    SET LOCAL idle_in_transaction_session_timeout = '60s'; -- A laptop that is shut mid-write must let go of the lock.
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
    SELECT pg_advisory_xact_lock(x'726563616c6c'::bigint)
"""
_REMEDIES = {
    "42501": "ask the database's owner to grant your role access",
    "25006": "point the URL at the primary server",
    "53100": "free some space on the server",
}


class ServerDownError(StoreError):
    def __init__(self, place: str, reason: str) -> None:
        super().__init__(f"{place} cannot be reached ({reason})")


class Connection:
    def __init__(self, url: str, member: str) -> None:
        self.place, self._member = postgres_url.without_password(url), member
        try:
            options: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url) | {"client_encoding": "utf8"}
            self._connection = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
        except psycopg.OperationalError as error:
            raise ServerDownError(self.place, _gist(error)) from None
        except (psycopg.Error, UnicodeError):
            # libpq's own words would quote the URL.
            raise postgres_url.unusable("cannot be read; check its parameters, and write % as %25") from None
        self._watchdog = Watchdog(self._connection.fileno())

    @property
    def is_open(self) -> bool:
        return not self._connection.closed

    def require_unicode(self) -> None:
        """SQL_ASCII will do, as it stores the bytes as they come."""
        encoding = self._connection.info.parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            remedy = "use a database made by `createdb --encoding UTF8 --template template0`"
            raise StoreError(f"{self.place} is encoded in {encoding}, which cannot hold every character; {remedy}")

    def run(
        self, sql: str, parameters: Sequence[object] = (), patience: float = PATIENCE_SECONDS
    ) -> list[tuple[Any, ...]]:
        """The rows of the last statement."""
        if self._connection.info.transaction_status == TransactionStatus.IDLE:
            sql, parameters = f"{_SETTINGS}; {sql}", [self._member, *parameters]
        values = list(map(without_nul, parameters))
        with self._explaining(), self._watchdog.allowing(patience):
            cursor = psycopg.ClientCursor(self._connection)
            cursor.execute(sql.replace("%", "%%").replace("?", "%s"), values)
            while cursor.nextset():
                pass
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def locked(self, wait: float) -> Iterator[None]:
        """A transaction that holds the team's one write lock."""
        try:
            self.run(_BEGIN, [max(1, int(wait * 1000))], wait + PATIENCE_SECONDS)
            yield
            self._commit()
        finally:
            if self._connection.info.transaction_status == TransactionStatus.ACTIVE:
                self.close()  # Interrupted in the middle of a statement.
            elif self.is_open and self._connection.info.transaction_status != TransactionStatus.IDLE:
                with suppress(StoreError):
                    self.run("ROLLBACK")

    def close(self) -> None:
        self._watchdog.stop()
        self._connection.close()

    def _commit(self) -> None:
        if self._connection.info.transaction_status == TransactionStatus.INERROR:
            raise StoreError(f"{self.place} refused a part of the change, so nothing changed")
        try:
            self.run("COMMIT")
        except ServerDownError as error:
            remedy = "Repeat it when the server is back: a save that did arrive is not stored twice"
            raise StoreError(f"{error}, and it did not confirm the change. {remedy}") from None

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except psycopg.errors.LockNotAvailable:
            raise StoreError(f"{self.place} is locked by another writer; nothing changed, try again") from None
        except psycopg.Error as error:
            if not self.is_open:
                self.close()
                reason = "it stopped answering" if self._watchdog.has_hung_up else _gist(error)
                raise ServerDownError(self.place, reason) from None
            remedy = _REMEDIES.get(error.sqlstate or "", "nothing changed")
            raise StoreError(f"{self.place}: {_gist(error)}; {remedy}") from None


def without_nul(value: object) -> object:
    return value.replace("\0", "") if isinstance(value, str) else value


def _gist(error: psycopg.Error) -> str:
    line = error.diag.message_primary or str(error).partition("\n")[0]
    return " ".join(line.rpartition("failed: ")[2].removeprefix("FATAL:").split())


_CHECK_SECONDS = 0.5


class Watchdog:
    def __init__(self, descriptor: int) -> None:
        self.has_hung_up = False
        self._deadline, self._stopped = inf, Event()
        Thread(target=self._watch, args=[socket.socket(fileno=socket.dup(descriptor))], daemon=True).start()

    @contextmanager
    def allowing(self, seconds: float) -> Iterator[None]:
        self._deadline = time.monotonic() + seconds
        try:
            yield
        finally:
            self._deadline = inf

    def stop(self) -> None:
        self._stopped.set()

    def _watch(self, line: socket.socket) -> None:
        with line, suppress(OSError):
            while not self._stopped.wait(_CHECK_SECONDS):
                if time.monotonic() > self._deadline:
                    self.has_hung_up = True
                    line.shutdown(socket.SHUT_RDWR)
                    return
