"""Whatever becomes of the daemon, a call gets the right answer once."""

import errno
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from recall.project.state import State
from recall.session.audit import FOLLOW_UPS, LOG
from recall.session.faults import FAULTS
from tests.daemon.processes import altered_daemon, daemons_of, on_linux, pid_of
from tests.world import World, note_in, pause_in, row, wait_until, write

pytestmark = on_linux
NOBODY = 65534
DEPLOY = {"tool_name": "Bash", "tool_input": {"command": "deploy"}}
# A step is anything that another process can see: a message, a lock, a write or a rename.
FAILS_AT_A_STEP = """
import itertools, os, threading
steps = itertools.count()
def watch(frame, event, function):
    is_a_step = event == "c_return" and function.__name__ in ("read", "sendall", "flock", "write", "replace")
    if is_a_step and not isinstance(getattr(function, "__self__", None), (str, bytes)) and os.path.exists({armed!r}):
        if next(steps) == {step}:
            os.unlink({armed!r})
            os.kill(os.getpid(), {signal})
threading.setprofile(watch)
"""


def at_every_step(world, number):
    """Yields a new session for each step of a call, with a function that makes the daemon fail there in the next."""
    armed = world.folder / "armed"
    for step in count():
        with altered_daemon(world, FAILS_AT_A_STEP.format(armed=str(armed), step=step, signal=int(number))) as daemon:
            yield {"session_id": f"s{step}"}, armed.touch, lambda: daemon.send_signal(signal.SIGCONT)
        if armed.exists():
            assert step > 5
            return


def lines_of(world, journal, session):
    return [line for line in journal.read(State(str(world.state))) if line["session_id"] == session["session_id"]]


@pytest.mark.parametrize("failure", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_pause_is_neither_lost_nor_taken_for_its_own_retry(world, failure):
    world.rules(row("deploy", "MARK", "command", mode="pause"))
    for session, arm, thaw in at_every_step(world, failure):
        world.bash("deploy", session_id="to warm it", tool_use_id=None)
        arm()
        assert "MARK" in pause_in(world.bash("deploy", tool_use_id=None, **session)), session
        thaw()
        assert World.raw_hook(world, "pre_tool_use", world.payload("PreToolUse", **DEPLOY, **session)) == "{}"
        assert [len(lines_of(world, journal, session)) for journal in (LOG, FOLLOW_UPS)] == [1, 1], session
    assert FAULTS.read(State(str(world.state))) == []


def test_a_result_enters_the_history_once_and_gets_its_note(world):
    rows = [row("deploy", f"MARK-{times}", "command", only_if=f"failed make {times} times") for times in (1, 2)]
    world.rules(*rows, row("no rule to make", "MARK-fix", "error"))
    for session, arm, _ in at_every_step(world, signal.SIGKILL):
        world.ran("make", failed=True, session_id="to warm it")
        arm()
        reply = world.ran("make", failed=True, error="No rule to make x", tool_use_id=None, **session)
        assert "MARK-fix" in note_in(reply), session
        World.raw_hook(world, "pre_tool_use", world.payload("PreToolUse", **DEPLOY, **session))
        assert [line["rule"] for line in lines_of(world, LOG, session)] == ["MARK-fix", "MARK-1"], session


def test_a_frozen_daemon_drops_what_it_missed_and_the_next_prompt_replaces_it(world):
    os.kill(frozen := world.start_daemon(), signal.SIGSTOP)
    assert "MARK" in note_in(world.bash("deploy"))
    shutil.rmtree(world.state)
    os.kill(frozen, signal.SIGCONT)
    assert world.bash("ls") == {}
    assert (world.answered_by(), world.log()) == ("daemon", [])

    os.kill(frozen, signal.SIGSTOP)
    world.prompt("Hello.")
    assert daemons_of(world.folder) == [pid_of(world)] != [frozen]


WAITS_FOR_A_FILE = """
import os, time
from recall import environment
usual = server.respond
def respond(request, announce):
    if gate := environment.variable("GATE"):
        open(gate + "-reached", "w").close()
        while not os.path.exists(gate):
            time.sleep(0.01)
    try:
        return usual(request, announce)
    finally:
        gate and open(gate + "-left", "w").close()
server.respond = respond
"""


def test_a_stuck_call_delays_no_other_and_each_has_its_own_environment(world):
    other = world.folder / "other"
    write(other / ".recall/index/a.tsv", row("deploy", "OTHER", "command"))
    gate = world.folder / "gate"
    with altered_daemon(world, WAITS_FOR_A_FILE) as daemon, ThreadPoolExecutor() as pool:
        stuck = pool.submit(world.bash, "deploy", options={"GATE": gate})
        wait_until((world.folder / "gate-reached").exists)
        assert world.bash("deploy", session_id="s2", options={"RECALL_OFF": "1"}) == {}
        assert "OTHER" in note_in(world.bash("deploy", options={"CLAUDE_PROJECT_DIR": other}))
        here = {"CLAUDE_PROJECT_DIR": None, "cwd": other}
        assert "OTHER" in note_in(world.bash("deploy", session_id="s3", cwd=None, options=here))
        with pytest.raises(TimeoutError):
            stuck.result(1)  # Longer than the silence that a client puts up with.
        gate.touch()
        assert "MARK" in note_in(stuck.result(20))
        assert (daemon.poll(), world.answered_by()) == (None, "daemon")


def test_a_lesson_is_not_spent_on_a_hook_that_the_host_has_stopped(world):
    gate, install = world.folder / "gate", world.install
    with altered_daemon(world, WAITS_FOR_A_FILE):
        command = [install.python, *install.arguments("pre_tool_use")]
        with subprocess.Popen(command, stdin=subprocess.PIPE, env=world.variables(GATE=gate)) as hook:
            hook.stdin.write(world.payload("PreToolUse", **DEPLOY))
            hook.stdin.close()
            wait_until((world.folder / "gate-reached").exists)
            hook.kill()
        gate.touch()
        wait_until((world.folder / "gate-left").exists)
        assert "MARK" in note_in(world.bash("deploy"))
    assert len(world.log()) == 1


def test_a_very_deep_home(world):
    world.environment["RECALL_HOME"] = str(world.folder.joinpath(*["a long name " * 10] * 8))
    world.start()
    assert "MARK" in note_in(world.bash("deploy"))
    assert world.answered_by() == "daemon"


IN_A_MOUNT = """
import json, subprocess, sys
command, calls = json.load(sys.stdin)
for script, payload in calls:
    print(subprocess.check_output([script if word == "SCRIPT" else word for word in command], input=payload, text=True))
sys.stdout.flush()
subprocess.run([sys.executable, "-m", "recall", "doctor"])
subprocess.run([sys.executable, "-m", "recall", "daemon", "stop"])
"""


@pytest.mark.parametrize(
    ("mount", "effect", "cause"),
    [
        ("mount -t tmpfs -o ro x $HOME", pause_in, "in its own process, which is slower: "),
        ("mount -t tmpfs -o size=4k x $HOME && yes > $HOME/fill", pause_in, ""),
        ("mount -t tmpfs -o size=4k x .recall/state && yes > .recall/state/fill", note_in, "No space left"),
    ],
    ids=["a read-only home", "a full home", "a full project"],
)
def test_a_disk_that_cannot_be_written(world, mount, effect, cause):
    private = ["unshare", "--mount", "--map-root-user", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.run([*private, "mount -t tmpfs x ."], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    world.rules(row("deploy", "MARK", "command", mode="pause"))
    world.state.mkdir()
    calls = [("session_start", world.payload("SessionStart")), ("pre_tool_use", world.payload("PreToolUse", **DEPLOY))]
    job = [[world.install.python, *world.install.arguments("SCRIPT")], [(name, it.decode()) for name, it in calls]]
    done = world.run(
        [*private, f'{mount}; exec "$@"', "sh", sys.executable, "-c", IN_A_MOUNT], json.dumps(job).encode()
    )
    start, call, report = done.stdout.decode().split("\n", 2)
    assert "1 rule active" in start
    assert "MARK" in effect(json.loads(call))
    assert cause in report
    assert daemons_of(world.folder) == []


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can act as two users")
def test_two_users_neither_reach_nor_trust_each_others_daemon(world):
    assert world.start_daemon()
    (path,) = world.user_home.glob("state/*.sock")
    path.parent.chmod(0o777)

    def connect_as_another():
        os.chdir(path.parent)
        os.setuid(NOBODY)
        with socket.socket(socket.AF_UNIX) as connection:
            os._exit(connection.connect_ex(path.name))

    assert subprocess.run(["true"], preexec_fn=connect_as_another).returncode == errno.EACCES
    os.chown(path, NOBODY, NOBODY)
    assert "MARK" in note_in(world.bash("deploy"))
    assert world.answered_by() == "process"
