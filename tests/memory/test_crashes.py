"""Each kind of write is failed, or killed, at each of its steps. Afterwards it has happened whole or not at all."""

import os
import shutil
import sqlite3
from contextlib import suppress
from itertools import count

import pytest

from recall import build
from recall.memory import changes, open_memory, save
from recall.memory.store.sqlite import SqliteStore
from recall.memory.transfer.backups import back_up, restore
from recall.project.layout import Project
from recall.rules.editing import add_rule
from recall.session.snapshot import saved_snapshot
from tests.memory.helpers import saved
from tests.world import note_in, row, write

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")]
UNDISTURBED, ACKNOWLEDGED, REFUSED = 0, 1, 2


def trigger(pattern):
    return [{"pattern": pattern, "on": "command"}]


def on_the_card(change):
    def run(project, id):
        with open_memory(project) as memory:
            change(memory, id)

    return run


WRITES = {
    "save": on_the_card(lambda memory, _: saved(memory, "Ship by tag.", triggers=trigger("make ship"))),
    "edit": on_the_card(lambda memory, id: changes.edit(memory, id, {"triggers": trigger("yarn add")})),
    "supersede": on_the_card(lambda memory, id: changes.supersede(memory, id, {"content": "Install with bun."})),
    "archive": on_the_card(changes.archive),
    "delete": on_the_card(changes.delete),
    "restore": lambda project, _: restore(project, os.path.join(project.root, "empty.db")),
    "row": lambda project, _: add_rule(project, {"pattern": "make deploy", "rule": "Ask first.", "on": "command"}),
}


def disturbed(write, step, kills):
    """Run it in a child, in which the `step`th change to a file or the database fails or is the end."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    steps = count(1)

    def counting(function, is_a_step=lambda *_: True):
        def counted(*arguments, **options):
            if is_a_step(*arguments) and next(steps) == step:
                if kills:
                    os._exit(REFUSED)
                raise OSError(28, "No space left on device")
            return function(*arguments, **options)

        return counted

    try:
        SqliteStore.run = counting(SqliteStore.run, lambda _, sql, *__: not sql.startswith(("SELECT", "PRAGMA")))
        for name in ("open", "fsync", "replace", "chmod", "unlink", "remove"):
            setattr(os, name, counting(getattr(os, name)))
        write()
        os._exit(ACKNOWLEDGED if next(steps) > step else UNDISTURBED)
    finally:
        os._exit(REFUSED)


def rebuilt(project):
    built = build.build(project)
    build.save(project, built)
    assert built.problems == []
    return {(placed.rule.pattern, placed.rule.rule) for placed in built.rules}


def stored(world, project):
    rows = [line.split("\t") for line in world.index.read_text().splitlines()]
    with open_memory(project) as memory:
        cards = memory.store.cards(memory.scope())
    in_cards = {(each.pattern, card.content) for card in cards for each in card.triggers}
    return in_cards | {(cells[0], cells[3]) for cells in rows if cells[0] != "pattern" and len(cells) > 3}


@pytest.mark.parametrize("kills", [False, True], ids=["fails", "is killed"])
@pytest.mark.parametrize("kind", WRITES)
def test_hooks_agree_with_what_is_stored_whatever_step_a_write_stops_at(world, kind, kills):
    world.rules(row("git push --force", on="command"))
    project = Project(str(world.project))
    with open_memory(project) as memory:
        back_up(project, str(world.project / "empty.db"))
        id = saved(memory, "Install with pnpm.", triggers=trigger("npm install")).id
    shutil.copytree(world.user_home, start := world.folder / "start")
    rules, outcomes = world.index.read_bytes(), []
    for step in count(1):
        shutil.rmtree(world.user_home)
        shutil.copytree(start, world.user_home)
        write(world.index, rules)
        before = rebuilt(project)
        ending = disturbed(lambda: WRITES[kind](project, id), step, kills)
        firing = before if saved_snapshot(project) else rebuilt(project)
        assert firing == stored(world, project), step
        outcomes.append((ending, firing))
        if ending == UNDISTURBED:
            break
    after = outcomes[-1][1]
    assert after != before
    assert len(outcomes) > 3
    assert all(firing == after or (ending, firing) == (REFUSED, before) for ending, firing in outcomes)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("damage", ["outdated", "garbled", "gone"])
def test_a_hook_mends_a_triggers_file_that_the_store_did_not_commit(memory, world, damage):
    file = world.user_home / "memory.triggers"
    outdated = file.read_bytes()
    saved(memory, "Install with pnpm.", triggers=trigger("npm install"))
    right = file.read_bytes()
    write(file, outdated if damage == "outdated" else b"{")
    if damage == "gone":
        file.unlink()
    draft = write(world.user_home / "memory.triggers.0123abcd.tmp", "of a killed writer")
    assert "Install with pnpm." in note_in(world.bash("npm install"))
    assert (file.read_bytes(), draft.exists()) == (right, False)


@pytest.mark.sqlite_only
@pytest.mark.parametrize("commits", [False, True])
def test_a_trigger_fires_only_once_it_is_committed(memory, world, commits):
    with suppress(sqlite3.Error), memory.store.transaction():
        save(memory, {"content": "Install with pnpm.", "triggers": trigger("npm install")})
        assert note_in(world.bash("npm install")) == ""
        if commits:
            memory.store.run("COMMIT")
        raise sqlite3.Error
    assert bool(note_in(world.bash("npm install"))) == commits
