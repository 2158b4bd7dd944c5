"""The store in a sandbox, beside other releases, and on systems that lack something."""

import json
import os
import shutil
import sqlite3
from contextlib import closing, nullcontext

import pytest

from recall.memory import changes, open_memory
from recall.memory.store import rows
from recall.memory.store.postgres import PostgresStore
from recall.memory.store.sqlite import SqliteStore
from recall.problems import PROBLEM, RecallError
from recall.project.config import Config
from recall.project.layout import Project
from recall.setup.store_checks import check_store
from tests.memory.helpers import found, saved
from tests.world import note_in, write

INSTALL = [{"pattern": "npm install", "on": "command"}]


@pytest.fixture
def sandbox(world, monkeypatch):
    """Makes the user's home read-only to the processes that `world` starts, even if they are root's."""
    if not hasattr(os, "geteuid") or (os.geteuid() == 0 and not shutil.which("setpriv")):
        pytest.skip("permissions do not bind here")

    def enter():
        world.use_processes()
        for path in [*world.home.rglob("*"), world.home]:
            path.chmod(0o500 if path.is_dir() else 0o400)
        if os.geteuid() == 0:
            run, prefix = world.run, ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
            monkeypatch.setattr(world, "run", lambda command, *rest, **more: run([*prefix, *command], *rest, **more))

    yield enter
    for path in [world.home, *world.home.rglob("*")]:
        path.chmod(0o700)


@pytest.mark.slow
@pytest.mark.parametrize("is_open_elsewhere", [False, True])
def test_a_read_only_home_is_read_and_a_write_names_the_mcp_tool(world, sandbox, is_open_elsewhere):
    project = Project(str(world.project))
    world.rules()
    with open_memory(project) if is_open_elsewhere else nullcontext():
        with open_memory(project) as memory:
            card = saved(memory, "Install with pnpm.", pinned=True, triggers=INSTALL)
        sandbox()
        for command in (["search", "pnpm"], ["memory", "list"], ["export"]):
            assert card.content in world.cli(*command)
        assert card.content in note_in(world.bash("npm install"))
        assert card.content in note_in(world.start())
        assert "MCP tool" in world.cli("save-insight", "commands", "Deploy with make ship.", status=1)
        assert "MCP tool" in world.cli("memory", "archive", card.id, status=1)


@pytest.mark.slow
def test_a_read_only_home_with_no_store_reads_as_empty(world, sandbox):
    sandbox()
    assert world.cli_json("memory", "list") == []
    assert "MCP tool" in world.cli("save-insight", "commands", "Deploy with make ship.", status=1)


def test_fields_of_a_newer_release_outlast_changes_and_an_export(memory, world):
    card = saved(memory, "Install with pnpm.", triggers=INSTALL)
    newer = card.to_json() | {"mood": {"calm": True}, "watchers": []}
    newer["triggers"][0]["weather"] = "rain"
    memory.store.run("UPDATE documents SET document = ?", [json.dumps(newer)])
    changes.confirm(memory, card.id)
    changes.edit(memory, card.id, {"tags": ["js"]})
    exported = write(world.folder / "all.jsonl", world.cli("export"))
    elsewhere = {"RECALL_HOME": world.folder / "elsewhere", "RECALL_STORE_URL": None}
    world.cli("import", str(exported), **elsewhere)
    again = json.loads(world.cli("export", **elsewhere))
    assert (again["mood"], again["watchers"], again["triggers"]) == ({"calm": True}, [], newer["triggers"])


@pytest.mark.sqlite_only
def test_an_index_that_the_first_release_left_unnormalised_is_mended(memory, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(rows, "spaced", lambda text: text)
        saved(memory, "ﾕｰｻﾞｰ table")
    memory.store.run("DELETE FROM records WHERE kind = 'upkeep'")
    assert found(memory, "ユーザー") == []
    with open_memory(memory.project) as later:
        assert found(later, "ユーザー") == ["ﾕｰｻﾞｰ table"]


def test_doctor_names_a_sqlite_that_is_too_old(world, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    finding = next(check_store(Project(str(world.project)), Config()))
    assert (finding.status, "SQLite 3.34.1" in finding.message) == (PROBLEM, True)
    with closing(SqliteStore(str(world.folder / "old.db"))) as store, pytest.raises(RecallError, match=r"needs 3\.35"):
        store.run("SELECT 1 RETURNING")


@pytest.mark.slow
def test_a_latin1_database_is_refused_at_once(postgres):
    with postgres.database("ENCODING LATIN1") as url, closing(PostgresStore(url, "me")) as store:  # noqa: SIM117
        with pytest.raises(RecallError, match=r"LATIN1.*UTF8"):
            store.run("SELECT 1")
