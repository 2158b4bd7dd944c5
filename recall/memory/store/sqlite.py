"""The store as one SQLite file in WAL mode, which readers never wait for."""

import errno
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import accumulate
from threading import RLock
from typing import Any

from recall.memory.card import GLOBAL, now
from recall.memory.store import rows
from recall.memory.store.base import UPKEEP, WAIT_SECONDS, Hits, Record, Store, StoreError
from recall.memory.store.damage import DamagedStoreError, set_aside
from recall.memory.store.selection import EVERYTHING, Selection
from recall.memory.store.sqlite_reading import connect_for_reading, is_refused_write
from recall.memory.store.sqlite_schema import MIGRATIONS
from recall.text.terms import in_one_form

_DAMAGE = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
_OLDEST_VERSION = (3, 35)  # For RETURNING.
_NORMALISED = "normalised index"


class SqliteStore(Store):
    """Threads may share one; they then take turns."""

    backend = "sqlite"

    def __init__(self, path: str, wait: float = WAIT_SECONDS, *, read_only: bool = False) -> None:
        """Creates or migrates the file as needed, unless `read_only`. `wait` is how long a write waits for another."""
        self.place, self._wait, self._turn = path, wait, RLock()
        self._is_read_only = False
        try:
            self._open_for_reading() if read_only else self._open()
        except ReadOnlyStoreError:
            self._open_for_reading()

    def _open(self) -> None:
        _create_private(self.place)
        self._inode = os.stat(self.place).st_ino
        with self._explaining():
            self._connection = sqlite3.connect(self.place, self._wait, isolation_level=None, check_same_thread=False)
        try:
            self._prepare()
        except StoreError as error:
            self.close()
            if isinstance(error, DamagedStoreError):
                raise set_aside(self.place, self._inode) from error
            raise

    def _open_for_reading(self) -> None:
        """Where no store could be made, it reads as an empty one."""
        self._is_read_only = True
        with self._explaining():
            if os.path.exists(self.place):
                self._connection = connect_for_reading(self.place, self._wait)
                if self.version:  # Else another process is only now creating it.
                    return
                self.close()
            self._connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            self._migrate(0)

    @property
    def version(self) -> int:
        return int(self.run("PRAGMA user_version")[0][0])

    def run(self, sql: str, parameters: Sequence[object] = ()) -> list[tuple[Any, ...]]:
        with self._turn, self._explaining():
            return self._connection.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self, wait: float = WAIT_SECONDS) -> Iterator[None]:
        with self._turn:
            if self._connection.in_transaction:
                yield
                return
            if self._is_read_only:
                raise ReadOnlyStoreError(self.place)
            self._retrying("BEGIN IMMEDIATE", min(wait, self._wait))
            try:
                self._check_in_place()
                if self.version > len(MIGRATIONS):
                    raise StoreError(f"{self.place} was written by a newer recall, so it is read-only here; upgrade")
                yield
                self.run("COMMIT")
                self._check_in_place()
            finally:
                self._connection.rollback()

    def keyword_hits(self, terms: Sequence[str], selection: Selection, limit: int) -> Hits:
        return keyword_hits(self, terms, selection, limit)

    def substring_hits(self, text: str, selection: Selection, limit: int) -> Hits:
        return substring_hits(self, text, selection, limit)

    def put_vectors(self, model: str, vectors: Iterable[tuple[str, str, bytes]]) -> None:
        """One person has one model, so a card's vector from another goes."""
        vectors = list(vectors)
        with self.transaction():
            for id, _, _ in vectors:
                self.run("DELETE FROM vectors WHERE card_id = ? AND model != ?", [id, model])
            super().put_vectors(model, vectors)

    def normalise_index(self) -> None:
        """Indexes anew, once for each file, the decomposed and half-width letters that 1572345 left as they came."""
        with suppress(StoreError):
            if self.records(UPKEEP, id=_NORMALISED):
                return
            with self.transaction(0):
                not_ascii = "length(document) != length(CAST(document AS BLOB))"
                for number, document in self.run(f"SELECT number, document FROM documents WHERE {not_ascii}"):
                    if in_one_form(document) != document:
                        self._index_texts([(number, rows.searched_text(rows.card_of(document)))])
                self.put_record(Record(UPKEEP, GLOBAL, _NORMALISED, "", now(), {}))

    def scrub(self) -> None:
        # The full-text index keeps the words of a removed row until its segments are merged.
        with self.transaction():
            self.run("INSERT INTO card_text (card_text) VALUES ('optimize')")
        self._retrying("VACUUM", self._wait)
        if self.run("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            raise StoreError(f"it is deleted, but its text stays in {self.place}-wal until other readers have finished")

    def copy_to(self, path: str) -> None:
        """A whole and consistent copy of what is committed, in one file, while others carry on."""
        _create_private(path)
        # SQLite will not copy from a connection that is writing, as this one is before a migration.
        with (
            self._explaining(),
            closing(connect_for_reading(self.place, self._wait)) as source,
            closing(sqlite3.connect(path)) as copy,
        ):
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")

    def close(self) -> None:
        with self._turn:
            self._connection.close()

    def _check_in_place(self) -> None:
        """What is committed to a file that another process has set aside is lost, so it must not be acknowledged."""
        with suppress(FileNotFoundError):
            if os.stat(self.place).st_ino == self._inode:
                return
        raise StoreError(f"{self.place} was moved or replaced while it was open; nothing changed, try again")

    def _index_texts(self, texts: Sequence[tuple[int, str]]) -> None:
        self._insert("INSERT OR REPLACE INTO card_text (rowid, text)", texts)

    def _prepare(self) -> None:
        for setting in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL", "cache_size = -12000"):
            self.run(f"PRAGMA {setting}")
        if self.run("PRAGMA journal_mode")[0][0] != "wal":
            self._retrying("PRAGMA journal_mode = WAL", self._wait)
        if self.version < len(MIGRATIONS):
            with self.transaction():
                self._migrate(self.version)  # Read again, as another process may have just done it.

    def _migrate(self, version: int) -> None:
        if 0 < version < len(MIGRATIONS):
            self.copy_to(f"{self.place}.before-v{len(MIGRATIONS)}")
        for statement in (statement for step in MIGRATIONS[version:] for statement in step):
            self.run(statement)
        self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _retrying(self, sql: str, wait: float) -> None:
        """SQLite's own waiting skips some statements, and backs off until a busy writer starves the rest."""
        deadline = time.monotonic() + wait
        self.run("PRAGMA busy_timeout = 0")
        try:
            while time.monotonic() < deadline:
                with suppress(BusyStoreError):
                    self.run(sql)
                    return
                time.sleep(0.003)
            self.run(sql)
        finally:
            self.run(f"PRAGMA busy_timeout = {int(self._wait * 1000)}")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGE:
                raise DamagedStoreError(f"{self.place} is damaged ({error}); `recall restore` a backup") from error
            if code == sqlite3.SQLITE_BUSY:
                raise BusyStoreError(f"{self.place} is locked by another writer; nothing changed, try again") from error
            if is_refused_write(error):
                raise ReadOnlyStoreError(self.place) from error
            remedy = version_fault() or "check its permissions and the free space there"
            raise StoreError(f"{self.place}: {error}; {remedy}") from error


class BusyStoreError(StoreError):
    pass


class ReadOnlyStoreError(StoreError):
    def __init__(self, path: str) -> None:
        remedy = "In a sandbox, use the MCP tool (memory_store, or memory_update); elsewhere, check its permissions"
        super().__init__(f"{path} cannot be written from here, so nothing changed. {remedy}")


def version_fault() -> str:
    """Why this Python's SQLite cannot save a card, or ""."""
    if sqlite3.sqlite_version_info >= _OLDEST_VERSION:
        return ""
    needed = ".".join(map(str, _OLDEST_VERSION))
    remedy = "install recall with a newer build of Python, such as one from `uv python install`"
    return f"this Python has SQLite {sqlite3.sqlite_version}, and saving a memory needs {needed}; {remedy}"


def _create_private(path: str) -> None:
    try:
        os.makedirs(os.path.dirname(os.path.abspath(path)), 0o700, exist_ok=True)
        # Closing any descriptor of a file that is in use would drop this process's locks on it.
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise ReadOnlyStoreError(path) from error
        raise


_SCORED_PER_HIT = 5
_LEAST_SCORED = 1000


def keyword_hits(store: Store, terms: Sequence[str], selection: Selection, limit: int) -> Hits:
    """BM25 is the cost. So where many cards match, those with none of the rarer terms are scored only if need be."""
    sql = "SELECT count(*) FROM card_text WHERE card_text MATCH ?"
    phrases = ['"' + term.replace('"', '""') + '"' for term in terms]
    counts = {phrase: count for phrase in phrases if (count := store.run(sql, [phrase])[0][0])}
    budget = max(_LEAST_SCORED, limit * _SCORED_PER_HIT)
    if sum(counts.values()) > budget:
        # FTS5 gives no weight to a term that is in half of the cards.
        commonest = max(budget, store.count(EVERYTHING) // 2)
        weighty = {phrase: count for phrase, count in counts.items() if count <= commonest}
        rarer = _rarest(weighty, budget)
        hits = _scored(store, list(weighty), rarer, selection, limit)
        if len(hits) == limit or (hits and len(rarer) == len(weighty)):
            return hits
    return _scored(store, list(counts), list(counts), selection, limit)


def _rarest(counts: dict[str, int], budget: int) -> list[str]:
    """The rarest phrases, up to the one with which they occur in `budget` cards."""
    ordered = sorted(counts, key=counts.__getitem__)
    before = accumulate((counts[phrase] for phrase in ordered), initial=0)
    return [phrase for phrase, total in zip(ordered, before, strict=False) if total < budget]


def _scored(store: Store, phrases: list[str], required: list[str], selection: Selection, limit: int) -> Hits:
    """Cards that hold one of the `required` phrases, scored by all."""
    if not phrases:
        return {}
    where, parameters = selection.where()
    if len(required) < len(phrases):
        # The plus keeps SQLite from running the outer search once for each of these rows.
        where = f"+card_text.rowid IN (SELECT rowid FROM card_text WHERE card_text MATCH ?) AND {where}"
        parameters = [" OR ".join(required), *parameters]
    tables = "card_text CROSS JOIN cards ON cards.number = card_text.rowid"
    sql = f"SELECT cards.id, -bm25(card_text) FROM {tables} WHERE card_text MATCH ? AND {where}"
    return dict(store.run(f"{sql} ORDER BY 2 DESC, number DESC LIMIT ?", [" OR ".join(phrases), *parameters, limit]))


def substring_hits(store: Store, text: str, selection: Selection, limit: int) -> Hits:
    """To read the table straight through is several times quicker than by way of an index."""
    where, parameters = selection.where()
    pattern = "%" + text.replace("!", "!!").replace("%", "!%").replace("_", "!_") + "%"
    sql = f"SELECT id FROM cards NOT INDEXED WHERE content LIKE ? ESCAPE '!' AND {where}"
    same_case_first = "ORDER BY instr(content, ?) = 0, number DESC"
    return {id: 1.0 for (id,) in store.run(f"{sql} {same_case_first} LIMIT ?", [pattern, *parameters, text, limit])}
