"""What hooks read of the store: a SQLite file, read-only, with nothing imported that can be done without."""

import _sqlite3
import os

from recall import fastjson, serve_moved_names
from recall.memory.provenance import has_changed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from sqlite3 import Connection
    from typing import Any

_WAIT_SECONDS = 0.3
_MOST_HOT_CARDS = 200
_COLUMNS = "number, id, category, status, pinned, content, summary, source_path, source_hash"
_SETTLED = "tier IN ('hot', 'warm', 'cold') AND status IN ('active', 'open', 'resolved')"
# Of two cards that give one claim different values, only the newer is shown.
_NOT_OUTDATED = """(claim_key = '' OR NOT EXISTS (
    SELECT 1 FROM cards AS rival WHERE rival.claim_key = cards.claim_key AND rival.created_at > cards.created_at
    AND lower(rival.claim_value) != lower(cards.claim_value) AND rival.{in_scope}
    AND rival.status IN ('active', 'open', 'hypothesis', 'stale')))"""


class CardPreview:
    """As much of a card as is put in front of the model."""

    def __init__(self, root: str, row: "Sequence[Any]") -> None:
        self.number: int = row[0]
        self.id, self.category, self._status, self.pinned, self.content, self.summary = row[1:7]
        self._source = (root, row[7], row[8])
        self.rival = ""
        """For a pin, a newer card that may contradict it."""

    def status(self) -> str:
        return "stale" if has_changed(*self._source) else str(self._status)


class CardReader:
    """Raises OSError where the file cannot be read."""

    def __init__(self, path: str, root: str, keys: "Sequence[str]") -> None:
        self._path, self._root, self._keys = path, root, [*keys, ""]
        self._in_scope = f"project IN ({', '.join('?' * len(self._keys))})"
        self._connection: Any = None

    def __enter__(self) -> "CardReader":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._connection:
            self._connection.close()

    def pins(self) -> list[CardPreview]:
        current = "pinned = 1 AND status NOT IN ('superseded', 'archived')"
        pins = self._cards(f"{current} ORDER BY importance DESC, number", index="INDEXED BY cards_pinned")
        disputing = f"has_conflicts = 1 AND {self._in_scope} AND status NOT IN ('superseded', 'archived')"
        tables = "cards INDEXED BY cards_with_conflicts JOIN documents USING (number)"
        sql = f"SELECT id, document FROM {tables} WHERE {disputing}"
        for id, document in self._run(sql, self._keys) if pins else ():
            disputed = fastjson.loads(document).get("conflicts_with", ())
            for pin in pins:
                if pin.id in disputed:
                    pin.rival = id
                elif pin.id == id:  # It was edited or restored into the conflict.
                    pin.rival = self._newer_among(disputed, pin) or pin.rival
        return pins

    def hot_cards(self) -> list[CardPreview]:
        hot = "tier = 'hot' AND pinned = 0 AND status IN ('active', 'open')"
        return self._cards(f"{hot} ORDER BY importance DESC, touched_at DESC LIMIT {_MOST_HOT_CARDS}")

    def settled_cards(self, numbers: "Sequence[int]") -> list[CardPreview]:
        """Those of these cards that are in scope and that nothing has cast doubt on."""
        return self._cards(f"number IN ({', '.join(map(str, numbers))}) AND {_SETTLED}", index="NOT INDEXED")

    def holders(self, term: str, limit: int) -> list[int]:
        """The numbers of up to `limit` settled cards in scope that hold a form of this word or phrase."""
        tables = "card_text CROSS JOIN cards ON number = card_text.rowid"
        sql = f"SELECT number FROM {tables} WHERE card_text MATCH ? AND {self._in_scope} AND {_SETTLED} LIMIT ?"
        return [number for (number,) in self._run(sql, [f'"{term}"', *self._keys, limit])]

    def size(self) -> int:
        """About how many cards there are."""
        return sum(number or 0 for (number,) in self._run("SELECT max(number) FROM cards", []))

    def count_records(self, kind: str, label: str) -> int:
        sql = f"SELECT count(*) FROM records WHERE kind = ? AND label = ? AND {self._in_scope}"
        return sum(count for (count,) in self._run(sql, [kind, label, *self._keys]))

    def _newer_among(self, ids: "Sequence[str]", card: CardPreview) -> str:
        sql = f"SELECT id FROM cards WHERE id IN ({', '.join('?' * len(ids))}) AND number > ? AND {_SETTLED}"
        return next((id for (id,) in self._run(sql, [*ids, card.number])), "")

    def _cards(self, condition: str, index: str = "") -> list[CardPreview]:
        newest = _NOT_OUTDATED.format(in_scope=self._in_scope)
        sql = f"SELECT {_COLUMNS} FROM cards {index} WHERE {self._in_scope} AND {newest} AND {condition}"
        return [CardPreview(self._root, row) for row in self._run(sql, self._keys * 2)]

    def _run(self, sql: str, parameters: "Sequence[object]") -> "list[Any]":
        if not os.path.isfile(self._path):
            return []
        try:
            if not self._connection:
                self._connection = connect_for_reading(self._path, _WAIT_SECONDS)
            return list(self._connection.execute(sql, parameters))
        except _sqlite3.DatabaseError as error:
            if "no such table" in str(error):
                return []  # Another process is only now creating it.
            raise OSError(f"{self._path} cannot be read ({error})") from error


def connect_for_reading(path: str, wait: float) -> "Connection":
    """Also in a read-only folder, where SQLite cannot make the two files that it keeps beside a store in use."""
    address = "file:" + path.replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    connection = _sqlite3.connect(f"{address}?mode=ro", timeout=wait, uri=True, check_same_thread=False)
    try:
        connection.execute("PRAGMA user_version")
    except _sqlite3.DatabaseError as error:
        connection.close()
        has_log = os.path.exists(path + "-wal") and os.path.getsize(path + "-wal")
        if has_log or not is_refused_write(error):
            raise
        # With no log, all that was committed is in the file itself.
        return _sqlite3.connect(f"{address}?immutable=1", uri=True, check_same_thread=False)
    return connection


def is_refused_write(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in (_sqlite3.SQLITE_READONLY, _sqlite3.SQLITE_CANTOPEN)


serve_moved_names(__name__)
