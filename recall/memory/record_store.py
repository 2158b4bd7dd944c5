"""What recall itself must keep about a project, such as proposals and outcomes. Always on this machine."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from recall.memory.card import now
from recall.memory.handle import open_own_store
from recall.memory.identity import project_keys
from recall.memory.location import locate
from recall.memory.store.base import WAIT_SECONDS, Record, Store
from recall.project.config import load_config
from recall.project.layout import Project
from recall.text.json_data import JsonObject


class RecordStore:
    """JSON objects, each under a kind and an id, with a label to select by."""

    def __init__(self, store: Store, keys: Sequence[str]) -> None:
        self._store, self._keys = store, keys

    def transaction(self) -> AbstractContextManager[None]:
        return self._store.transaction()

    def put(self, kind: str, id: str, data: JsonObject, label: str = "") -> None:
        with self.transaction():
            self.remove(kind, id)
            self._store.put_record(Record(kind, self._keys[0], id, label, now(), data))

    def get(self, kind: str, id: str) -> JsonObject | None:
        return next((record.data for record in reversed(self._store.records(kind, self._keys, id))), None)

    def all(self, kind: str, label: str | None = None) -> list[JsonObject]:
        """The records of a kind, in the order of their last `put`."""
        return [record.data for record in self._store.records(kind, self._keys, label=label)]

    def remove(self, kind: str, id: str) -> None:
        for record in self._store.records(kind, self._keys, id):
            self._store.remove_record(kind, record.project, id)


@contextmanager
def open_records(project: Project, wait: float = WAIT_SECONDS) -> Iterator[RecordStore]:
    """`wait` is how long a write waits for another before it raises StoreError."""
    config = load_config(project)[0]
    with open_own_store(locate(project, config).own_file, wait) as store:
        yield RecordStore(store, project_keys(project, config.project))
