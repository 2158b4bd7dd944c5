import shutil
import socket
from pathlib import Path

import pytest

from recall.hosts.launch import this_install
from recall.memory import changes, team_upkeep
from recall.memory.card import Card, now
from recall.memory.location import Location
from recall.memory.team import local_copy, refresh
from recall.project.layout import Project
from tests.memory.helpers import bytes_under, saved
from tests.memory.team.helpers import INSTALL, contents, install_note, memory_of, refreshed
from tests.postgres_server import PASSWORD, sql
from tests.world import wait_until, write

pytestmark = pytest.mark.postgres_only
AS_A_HOOK = """
import sys
sys.path += sys.argv[2:]
from recall.homes import find_project
from recall.memory.team.refresh import refresh_soon
started = []
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and started.append(event))
refresh_soon(find_project(), sys.argv[1])
print(started != [], "psycopg" in sys.modules)
"""


def refresh_as_a_hook(world, url, **options):
    """Whether it started a process, and whether it loaded the driver. Returns once its pipes have closed."""
    install, file = this_install(), Location(str(world.user_home / "memory.db"), url).file_for_hooks
    done = world.run([install.python, "-I", "-S", "-c", AS_A_HOOK, file, *install.folders], **options)
    assert done.stderr == b""
    return done.stdout.decode().split()


def test_a_teammates_card_fires_after_a_refresh_in_the_background(mine, teammate, store_url, world):
    saved(mine, "Use pnpm here.", triggers=INSTALL)
    mine.store.put(idle := Card("Long unused.", project=mine.keys[0], created_at=now(days_ago=90)))
    assert not install_note(teammate, "a")
    assert refresh_as_a_hook(teammate, store_url) == ["True", "False"]
    assert refresh_as_a_hook(teammate, store_url) == ["False", "False"]
    wait_until(lambda: list(teammate.user_home.glob("team/*/refresh/sunk-*")))
    assert "Use pnpm here." in install_note(teammate, "a")
    assert mine.card(idle.id).tier == "cold"
    assert PASSWORD.encode() not in bytes_under(world.folder)


def test_a_new_member_needs_only_to_start_a_session(mine, teammate):
    saved(mine, "Use pnpm here.", triggers=INSTALL)
    teammate.start()
    wait_until(lambda: list(teammate.user_home.glob("team/*/refresh/sunk-*")))
    assert "Use pnpm here." in install_note(teammate, "s1")


def test_a_hook_does_not_wait_for_a_server_that_never_answers(world):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://127.0.0.1:{silent.getsockname()[1]}/db?connect_timeout=600"
        refresh_as_a_hook(world, url, RECALL_STORE_URL=url)
        silent.settimeout(120)
        with silent.accept()[0] as still_waiting:
            assert still_waiting.recv(8)


def test_the_password_is_no_argument_of_the_refresh(memory, monkeypatch):
    start, children = refresh.start_detached, []

    def start_and_keep(*given, **options):
        children.append(start(*given, **options))
        return children[-1]

    monkeypatch.setattr(refresh, "start_detached", start_and_keep)
    refresh.refresh_soon(memory.project, memory.location.file_for_hooks)
    assert [(child.wait(120), PASSWORD in str(child.args)) for child in children] == [(0, False)]


def test_a_failed_refresh_is_on_record_until_one_succeeds(memory, postgres):
    with postgres.down():
        team_upkeep.refresh(memory.project.root)
    assert "cannot be reached" in refresh.last_failure(memory.location.file_for_hooks)
    memory.store.refresh()
    assert refresh.last_failure(memory.location.file_for_hooks) == ""


def test_no_refresh_is_started_for_sqlite(world):
    refresh.refresh_soon(Project(str(world.project)), str(world.user_home / "memory.db"))
    assert not world.user_home.exists()


def test_a_refresh_brings_edits_and_deletions(mine, theirs, teammate):
    kept, lost = saved(mine, "Use yarn.", triggers=INSTALL), saved(mine, "Quokkas bite.", triggers=INSTALL)
    refreshed(theirs)
    assert "Quokkas" in install_note(teammate, "a")
    changes.edit(mine, kept.id, {"content": "Use pnpm."})
    changes.delete(mine, lost.id)
    assert contents(refreshed(theirs)) == ["Use pnpm."]
    assert ("pnpm" in (shown := install_note(teammate, "b")), "Quokkas" in shown) == (True, False)
    assert b"Quokkas" not in bytes_under(teammate.user_home / "team")


def test_a_refresh_fetches_only_what_changed(mine, theirs, monkeypatch):
    for text in ("Alpha is first.", "Beta comes after."):
        saved(mine, text)
    refreshed(theirs)
    card, run, answers = saved(mine, "Gamma rays harm."), theirs.store.server.run, []
    monkeypatch.setattr(theirs.store.server, "run", lambda *asked: answers.append(run(*asked)) or answers[-1])
    assert card.content in contents(refreshed(theirs))
    assert ("Gamma" in str(answers), "Alpha" in str(answers)) == (True, False)


def test_a_copy_follows_a_server_that_went_back_in_time(mine, theirs, store_url):
    saved(mine, "Use pnpm.")
    refreshed(theirs)
    restore = "UPDATE recall.all_cards SET changed = 1; UPDATE recall.all_documents SET document = replace"
    sql(store_url, f"SET session_replication_role = replica; {restore}(document, 'pnpm', 'yarn')")
    assert contents(refreshed(theirs)) == ["Use yarn."]


def test_a_refresh_that_is_cut_short_takes_triggers_first_and_resumes(mine, theirs, monkeypatch):
    monkeypatch.setattr(local_copy, "_PAGE", 1)
    saved(mine, "Alpha is first.")
    saved(mine, "Use pnpm.", triggers=INSTALL)
    assert not theirs.store.copy.refresh(theirs.store.server, seconds=0)
    assert contents(theirs.store.copy) == ["Use pnpm."]
    assert contents(refreshed(theirs)) == ["Alpha is first.", "Use pnpm."]


def test_a_change_that_is_undone_never_reaches_the_copy(mine):
    with pytest.raises(KeyboardInterrupt), mine.writing():  # noqa: PT012
        saved(mine, "Use yarn.", triggers=INSTALL)
        raise KeyboardInterrupt
    saved(mine, "Alpha is first.")
    assert contents(mine.store) == contents(mine.store.copy) == ["Alpha is first."]


def test_a_copy_serves_only_its_own_url(mine, world, postgres):
    saved(mine, "Use pnpm here.", triggers=INSTALL)
    assert install_note(world, "a")
    for session, url in (("b", postgres.url("another")), ("c", None)):
        assert not install_note(world, session, RECALL_STORE_URL=url)
    assert install_note(world, "d", RECALL_STORE_URL=mine.location.url.replace(PASSWORD, "changed"))


HARMS = {
    "header": lambda file: write(file, "junk" * 99),
    "tables": lambda file: write(file, (data := file.read_bytes())[:-16384] + b"j" * len(data[-16384:])),
    "deleted": lambda file: shutil.rmtree(file.parent),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_copy_that_is_damaged_or_deleted_is_made_again(world, store_url, harm):
    with memory_of(world) as memory:
        saved(memory, "Use pnpm here.", triggers=INSTALL)
    HARMS[harm](Path(memory.location.file_for_hooks))
    with memory_of(world) as memory:
        assert memory.store.copy.run("PRAGMA integrity_check") == [("ok",)]
        assert "Use pnpm here." in install_note(world, "a")
    assert list(world.user_home.rglob("*damaged*")) == []
