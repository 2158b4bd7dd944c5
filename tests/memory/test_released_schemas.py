"""schemas/N.sql is a store as version N of the schema left it. Each new version adds one, with the same cards."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from recall.memory import categories, open_memory, save
from recall.memory.record_store import open_records
from recall.memory.store.sqlite import SqliteStore
from recall.memory.store.sqlite_schema import MIGRATIONS
from recall.memory.transfer.backups import restore
from recall.project.layout import Project
from tests.memory.helpers import found
from tests.world import note_in

every_version = pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))


def released(version, path):
    """Makes the store, and returns its cards as they were written."""
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((Path(__file__).parent / f"schemas/{version}.sql").read_text(encoding="utf-8"))
        return [json.loads(text) for (text,) in connection.execute("SELECT document FROM documents")]


@every_version
@pytest.mark.parametrize("as_a_backup", [False, True])
def test_a_released_store_opens_whole(world, version, as_a_backup):
    world.config("project: example.com/team/shop")
    project = Project(str(world.project))
    written = released(version, path := world.user_home / ("backup.db" if as_a_backup else "memory.db"))
    if as_a_backup:
        restore(project, str(path))
    with open_memory(project) as memory, open_records(project) as records:
        assert len(written) == 5
        assert [card for card in written if not card.items() <= memory.card(card["id"]).to_json().items()] == []
        assert found(memory, "installing") == ["Install with pnpm."]
        assert found(memory, "revert") == ["## Rollback\n\nRevert to the last tag."]
        assert (memory.store.count_vectors("tiny"), categories.categories(memory.store)["runbooks"].weight) == (1, 2)
        assert records.all("example", "rejected") == [{"pattern": "make clean"}]
        assert save(memory, {"content": "Install with pnpm"}).result == "updated_existing"
    assert "Install with pnpm." in note_in(world.bash("npm install"))


@every_version
def test_a_migrated_store_has_the_schema_of_a_new_one(tmp_path, version):
    def schema_of(path):
        with closing(SqliteStore(str(path))) as store:
            return {"".join(sql.split()) for (sql,) in store.run("SELECT sql FROM sqlite_master WHERE sql > ''")}

    released(version, tmp_path / "old.db")
    assert schema_of(tmp_path / "old.db") == schema_of(tmp_path / "new.db")
