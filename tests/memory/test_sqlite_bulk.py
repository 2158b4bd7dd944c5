from contextlib import closing

from recall.memory.card import Card
from recall.memory.store.sqlite import SqliteStore
from recall.model.trigger import Trigger


def test_it_leaves_what_put_would(tmp_path):
    cards = [Card(f"Call waitFor{number} 数据.", tags=["a"]) for number in range(501)]
    cards[-1].triggers = [Trigger("make ship")]
    with closing(SqliteStore(str(tmp_path / "a.db"))) as one, closing(SqliteStore(str(tmp_path / "b.db"))) as other:
        one.add_all(cards)
        with other.transaction():
            for card in cards:
                other.put(card)
        assert one.triggers_changed
        for (table,) in one.run("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'card_text_*'"):
            assert one.run(f"SELECT rowid, * FROM {table}") == other.run(f"SELECT rowid, * FROM {table}")
