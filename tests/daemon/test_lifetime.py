"""When a daemon starts, and when it leaves."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from recall.hosts.launch import this_install
from tests.daemon.processes import altered_daemon, daemons_of, on_linux, pid_of
from tests.world import CLONE, note_in, wait_until

pytestmark = on_linux


def is_gone(world):
    return wait_until(lambda: not daemons_of(world.folder), seconds=10)


@pytest.mark.parametrize("starter", ["start", "prompt"])
def test_a_session_or_a_prompt_starts_it_and_no_other_event_does(world, starter):
    assert "MARK" in note_in(world.bash("deploy"))
    world.ran("deploy"), world.stop(), world.event("PreCompact"), world.event("SessionEnd")
    assert (daemons_of(world.folder), world.answered_by()) == ([], "process")
    assert world.cli_json("daemon", "status") == {"running": False, "pid": None}
    assert "until a session or a prompt starts the daemon" in world.cli("doctor", status=1)

    world.start() if starter == "start" else world.prompt("Hello.")
    (pid,) = daemons_of(world.folder)
    assert world.cli_json("daemon", "status") == {"running": True, "pid": pid}
    assert "MARK" in note_in(world.bash("deploy", session_id="s2"))
    assert world.answered_by() == "daemon"
    assert f"the daemon answers calls, as process {pid}" in world.cli("doctor", status=1)


@pytest.mark.parametrize("command", ["daemon stop", "uninstall"])
def test_stopping_ends_even_a_frozen_one(world, command):
    os.kill(world.start_daemon(), signal.SIGSTOP)
    world.cli(*command.split())
    assert is_gone(world)
    assert list(world.user_home.glob("state/*.sock")) == []
    assert "was not running" in world.cli("daemon", "stop")


@pytest.mark.parametrize("switch", ["RECALL_DAEMON", "the project's config", "the user's config"])
def test_doing_without(world, switch):
    if switch == "RECALL_DAEMON":
        world.environment["RECALL_DAEMON"] = "0"
    else:
        world.config("daemon: false", user=switch == "the user's config")
    world.start(), world.prompt("Hello.")
    assert daemons_of(world.folder) == []
    assert world.start_daemon()  # As another project or session might.
    assert "MARK" in note_in(world.bash("deploy"))
    assert (world.answered_by(), len(world.log())) == ("process", 1)
    assert "each hook answers in its own process: " in world.cli("doctor", status=1)


def test_none_is_started_while_recall_is_off(world):
    world.start(options={"RECALL_OFF": "1"})
    world.cli("off")
    world.start()
    assert daemons_of(world.folder) == []


def test_ten_sessions_that_start_at_once_leave_one(world):
    def session(number):
        return world.start(session_id=f"s{number}"), world.bash("deploy", session_id=f"s{number}")

    with ThreadPoolExecutor(10) as pool:
        replies = list(pool.map(session, range(10)))
    assert {(start["systemMessage"], "MARK" in note_in(call)) for start, call in replies} == {
        ("recall: 1 rule active", True)
    }
    assert len(world.log()) == 10
    wait_until(lambda: daemons_of(world.folder) == [pid_of(world)])


def test_a_stale_socket_is_passed_over_and_replaced(world):
    os.kill(world.start_daemon(), signal.SIGKILL)
    assert is_gone(world)
    assert "MARK" in note_in(world.bash("deploy"))
    world.prompt("Hello.")
    assert daemons_of(world.folder) == [pid_of(world)]
    assert len(list(world.user_home.glob("state/daemon-*"))) == 1


def test_it_keeps_no_folder_and_no_variable_of_the_session_that_started_it(world):
    world.start(options={"API_TOKEN": "hunter2"})
    world.bash("deploy")
    process = Path(f"/proc/{pid_of(world)}")
    held = [str(path.resolve()) for path in (process / "cwd", *process.glob("fd/*"))]
    assert [path for path in held if path.startswith(str(world.folder))] == []
    assert b"hunter2" not in (process / "environ").read_bytes()


def test_it_leaves_when_its_home_is_removed(world):
    assert world.start_daemon()
    shutil.rmtree(world.user_home)
    assert is_gone(world)
    assert not world.user_home.exists()


def test_it_leaves_when_it_is_idle(world):
    with altered_daemon(world, "server.IDLE_SECONDS = 0") as daemon:
        assert daemon.wait(10) == 0
    assert list(world.user_home.glob("state/*.sock")) == []


@pytest.mark.parametrize("upgrade", ["a new version", "a reinstall", "an edit in place"])
def test_an_upgrade_under_a_running_daemon(world, upgrade):
    package = shutil.copytree(CLONE / "recall", world.folder / "install/recall")
    world.install = this_install()._replace(folders=(str(package.parent), *this_install().folders[1:]))
    world.start()
    (old,) = daemons_of(world.folder)
    assert pid_of(world) is None  # Each install has its own.

    modes = package / "engine/modes.py"
    modes.write_text(modes.read_text().replace("this call matches", "this call now matches"))
    if upgrade == "a new version":
        (package / "__init__.py").write_text('__version__ = "99.0"')
    elif upgrade == "a reinstall":
        (package / "hook.py").touch()
    else:
        assert is_gone(world)
    assert "this call now matches" in note_in(world.bash("deploy"))
    assert is_gone(world)
    world.prompt("Hello.")
    assert daemons_of(world.folder) not in ([], [old])
