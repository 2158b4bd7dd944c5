"""A call never waits for a build. The budget is cut to nothing here, in place of timing a large one."""

import os
import time

import pytest

from recall.events import respond
from recall.matching import index_file
from recall.project import Project
from recall.session import indexes
from tests.world import row, write


@pytest.fixture
def call(world):
    sessions = iter(range(1000))
    return lambda command: respond(
        "pre_tool_use",
        world.payload("PreToolUse", tool_name="Bash", tool_input={"command": command}, session_id=f"s{next(sessions)}"),
    )


def wait_for_the_build(world):
    for _ in range(600):
        if index_file.open_index(Project(str(world.project))) is not None:
            return
        time.sleep(0.05)
    pytest.fail("the detached build did not finish")


def test_a_call_answers_from_the_last_index_while_a_detached_process_builds(world, call, monkeypatch):
    world.rules(row("old-one", "Old."))
    world.start()
    monkeypatch.setattr(indexes, "SECONDS_IN_A_CALL", 0)
    world.rules(row("new-one", "New."))
    assert "Old." in call("old-one new-one")
    wait_for_the_build(world)
    assert "New." in call("old-one new-one")


def test_a_small_edit_holds_at_once_beside_the_lessons_of_the_last_index(world, call):
    write(
        world.project / "LESSONS.md",
        "## Forced push\nNever run `git push --force`; use `git push --force-with-lease`.\n",
    )
    world.rules(row("old-one", "Old."))
    world.start()
    with Project(str(world.project)).state.lock(".building"):
        world.rules(row("new-one", "New."))
        answer = call("old-one new-one; git push --force")
    assert [text in answer for text in ("Old.", "New.", "Forced push")] == [False, True, True]


def test_an_index_that_came_with_a_clone_is_never_the_last_good_one(world, call, monkeypatch):
    world.rules(row("old-one", "Planted."))
    world.start()
    (file,) = world.state.glob("index-*.bin")
    stamp = index_file.last_saved(Project(str(world.project))).stamp.split("\n")[3].rpartition(" ")[2]
    file.write_bytes(file.read_bytes().replace(stamp.encode(), b"0" * len(stamp)))
    monkeypatch.setattr(indexes, "SECONDS_IN_A_CALL", 0)
    assert call("old-one") == "{}"
    wait_for_the_build(world)


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="it reads /proc")
@pytest.mark.parametrize("script", ["session_start", "pre_tool_use"])
def test_an_index_is_not_replaced_while_it_is_mapped(world, monkeypatch, script):
    def replace_as_windows_does(source, target, replace=os.replace):
        with open("/proc/self/maps") as maps:
            if os.fspath(target) in maps.read():
                raise PermissionError(target)
        replace(source, target)

    world.rules(row("one"))
    world.start()
    monkeypatch.setattr(os, "replace", replace_as_windows_does)
    write(world.index if script == "pre_tool_use" else world.project / "LESSONS.md", "Never run `git push --force`.\n")
    before = next(world.state.glob("index-*.bin")).stat().st_ino
    respond(script, world.payload("SessionStart", session_id="s2"))
    assert next(world.state.glob("index-*.bin")).stat().st_ino != before
