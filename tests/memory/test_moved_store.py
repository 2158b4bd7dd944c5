import os
from contextlib import closing

import pytest

from recall.memory.card import Card
from recall.memory.store.base import StoreError
from recall.memory.store.sqlite import SqliteStore


def test_a_write_is_not_acknowledged_once_the_file_has_been_moved():
    def write_while_it_moves():
        with store.transaction():
            store.put(Card("Written meanwhile."))
            os.rename("store.db", "aside.db")

    with closing(SqliteStore("store.db")) as store:
        with pytest.raises(StoreError, match="moved or replaced"):
            write_while_it_moves()
        with open("store.db", "xb"), pytest.raises(StoreError, match="moved or replaced"):
            store.put(Card("Written afterwards."))
