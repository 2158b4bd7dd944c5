"""Real processes against one SQLite store: nothing that was acknowledged is lost."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest

from recall.memory import open_memory, save
from recall.memory.location import Location
from recall.memory.store.base import StoreError
from recall.memory.store.damage import files_set_aside
from recall.memory.store.selection import EVERYTHING
from recall.memory.store.sqlite_schema import MIGRATIONS
from recall.project.layout import Project
from tests.memory import writer
from tests.memory.helpers import found, saved
from tests.world import note_in


@pytest.fixture
def project(world):
    return Project(str(world.project))


@pytest.fixture
def file(world):
    return world.user_home / "memory.db"


@pytest.fixture
def start(world):
    """Starts a writer for each list of arguments, and lets them all open the store at the same moment."""
    with ExitStack() as stack:

        def start(*each):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": world.environment}
            writers = []
            for arguments in each:
                command = [sys.executable, "-u", writer.__file__, *arguments.split()]
                writers.append(stack.enter_context(subprocess.Popen(command, **pipes)))
                stack.callback(writers[-1].kill)
            assert [process.stdout.readline() for process in writers] == ["ready\n"] * len(writers)
            for process in writers:
                print(file=process.stdin, flush=True)
            return writers

        yield start


def read_lines(process, how_many):
    return [process.stdout.readline().strip() for _ in range(how_many)]


def finish(writers):
    acknowledged = [id for process in writers for id in process.stdout.read().split()]
    assert [process.wait(60) for process in writers] == [0] * len(writers)
    return acknowledged


def kill(process):
    process.kill()
    process.wait(60)
    return process.stdout.read().split()


def ask(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        return [row[0] for row in connection.execute(sql)]


def whole_store(project):
    """The ids, once the tables and the full-text index are seen to agree."""
    with open_memory(project) as memory:
        assert memory.store.run("PRAGMA integrity_check") == [("ok",)]
        memory.store.run("INSERT INTO card_text (card_text) VALUES ('integrity-check')")
        ids = {card.id for card in memory.store.cards(EVERYTHING)}
        assert memory.store.run("SELECT count(*) FROM card_text")[0][0] == memory.store.count(EVERYTHING) == len(ids)
        return ids


def firing(world):
    return {
        card["id"]
        for card in json.loads(Path(Location(str(world.user_home / "memory.db")).triggers_file).read_bytes())["cards"]
    }


def test_hooks_and_searches_answer_while_the_write_lock_is_held(world, project, start):
    with open_memory(project) as memory:
        saved(memory, "Use pnpm.", pinned=True, triggers=["npm install", {"pattern": "ship", "on": "prompt"}])
    [holder] = start("stall w 0")
    assert read_lines(holder, 1) == ["stalled"]
    assert "Use pnpm." in note_in(world.start())
    assert "Use pnpm." in note_in(world.bash("npm install", session_id="s2"))
    assert "Use pnpm." in note_in(world.prompt("Shall we ship?", session_id="s3"))
    assert world.event("SessionEnd") == {}
    assert holder.poll() is None
    with open_memory(project, wait=0.05) as memory:
        assert (found(memory, "pnpm"), found(memory, "uncommitted")) == (["Use pnpm."], [])
        with pytest.raises(StoreError, match="locked by another writer; nothing changed"):
            save(memory, {"content": "Too soon."})


def test_a_save_waits_for_the_lock(project, start):
    [holder] = start("stall w 0")
    assert read_lines(holder, 1) == ["stalled"]
    [waiter] = start("announce w 1")
    assert read_lines(waiter, 1) == ["waiting"]
    holder.stdin.close()
    assert finish([holder, waiter])[0] in whole_store(project)


def test_a_writer_killed_in_a_transaction_leaves_just_what_it_acknowledged(project, file, start):
    [process] = start("stall w 3")
    *acknowledged, _ = read_lines(process, 4)
    kill(process)
    assert b"Uncommitted." in Path(f"{file}-wal").read_bytes()
    assert whole_store(project) == set(acknowledged)


def test_writers_killed_at_any_moment(world, project, start):
    acknowledged = []
    for number, process in enumerate(start(*(f"save w{number}" for number in range(4)))):
        acknowledged += read_lines(process, 2)
        time.sleep(number * 0.003)
        acknowledged += kill(process)
    assert set(acknowledged) <= whole_store(project) & firing(world)


def test_eight_writers_at_once_on_a_new_store(world, project, start):
    acknowledged = finish(start(*(f"save w{number} 10" for number in range(8))))
    assert len(acknowledged) == 80
    assert whole_store(project) == set(acknowledged) == firing(world)


def overwrite_header(file):
    damaged = b"\xaa" * 100 + file.read_bytes()[100:]
    with file.open("r+b") as opened:
        opened.write(damaged)
    return damaged


def test_a_store_with_an_overwritten_header_is_kept_aside_and_reported(world, file, start):
    finish(start("save w 2"))
    damaged = overwrite_header(file)
    assert "doctor" in world.start()["systemMessage"]
    assert "damaged" in world.cli("doctor", status=1)
    refusal = world.cli("search", "fact", status=1)
    [kept] = files_set_aside(str(file))
    assert kept in refusal
    world.cli("save-insight", "commands", "Deploy with make ship.")
    assert kept in world.cli("doctor", status=1)
    assert Path(kept).read_bytes() == damaged


def test_a_store_cut_to_nothing_is_reported_and_its_cards_stop_firing(world, file):
    world.cli("save-insight", "commands", "Deploy with make ship.", "--trigger", "helm install")
    file.write_bytes(b"")
    assert "damaged" in world.cli("doctor", status=1)
    assert "damaged" in world.cli("search", "deploy", status=1)
    world.cli("save-insight", "commands", "Build with make.")
    assert not note_in(world.bash("helm install x"))


def test_the_log_of_a_damaged_store_is_kept_with_it(project, file, start):
    finish(start("save first 1"))
    [process] = start("stall w 1")
    acknowledged = read_lines(process, 2)[0]
    kill(process)
    overwrite_header(file)
    with suppress(StoreError), open_memory(project):
        pass
    assert acknowledged.encode() in b"".join(path.read_bytes() for path in file.parent.glob("memory.db*"))


def test_a_process_does_not_go_on_saving_to_a_store_that_was_set_aside(world, project, file, start):
    finish(start("save w 1"))
    with open_memory(project) as memory:
        subprocess.run(
            [sys.executable, "-c", "import sys; open(sys.argv[1], 'r+b').write(b'x' * 100)", file], check=True
        )
        world.cli("search", "fact", status=1)
        with pytest.raises(StoreError, match="moved or replaced"):
            save(memory, {"content": "Deploy with make ship."})


def test_eight_processes_migrate_once_and_after_a_backup(file, start):
    before = finish(start("save w 2"))
    after = finish(start(*(f"newer n{number} 1" for number in range(8))))
    [backup] = file.parent.glob("memory.db.before-*")
    assert (ask(backup, "PRAGMA user_version"), backup.stat().st_mode & 0o777) == ([len(MIGRATIONS)], 0o600)
    assert sorted(ask(backup, "SELECT id FROM cards")) == sorted(before)
    assert (ask(file, "PRAGMA user_version"), ask(file, "SELECT * FROM migrated")) == ([len(MIGRATIONS) + 1], [1])
    assert sorted(ask(file, "SELECT id FROM cards")) == sorted(before + after)


def test_old_code_reads_a_newer_store_and_refuses_to_write(world, project, file, start):
    with open_memory(project) as opened_before:
        acknowledged = finish(start("newer w 1"))
        with pytest.raises(StoreError, match="newer recall"):
            save(opened_before, {"content": "Deploy with make ship."})
    assert "newer recall" in world.cli("save-insight", "commands", "Deploy with make ship.", status=1)
    assert "Fact 0 of w." in world.cli("search", "fact")
    assert (ask(file, "SELECT id FROM cards"), ask(file, "PRAGMA user_version")) == (
        acknowledged,
        [len(MIGRATIONS) + 1],
    )
