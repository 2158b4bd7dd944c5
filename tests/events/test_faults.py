"""Whatever goes wrong, the call proceeds, nothing outside `state/` is touched, and `doctor` names the cause."""

import json
import random
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall.engine.triggers.table import TRIGGERS
from recall.events import tool_call
from recall.events.respond import respond
from recall.hosts.base import KINDS_BY_SCRIPT
from recall.hosts.launch import Install, this_install
from recall.model.request import Request
from recall.project import state
from recall.session.faults import FAULTS
from recall.session.record import record_name
from tests.world import CLONE, note_in, pause_in, row, snapshot, write

BAD_INPUT = {
    "empty": b"",
    "not JSON": b"{oops",
    "not text": b"\xff\xfe\x00\x01",
    "a list": b"[1]",
    "deep": b"[" * 100_000,
    "wrong types": b'{"tool_name": 1, "tool_input": [], "session_id": {}, "cwd": 3, "prompt": [], "source": null}',
    "nested": json.dumps({"tool_name": "Bash", "tool_input": {"command": "git push " + "$(" * 10_000}}).encode(),
}


def index_file(world):
    return next(world.state.glob("index-*.json"))


@pytest.mark.parametrize("name", BAD_INPUT)
def test_bad_input_gets_silence(world, name):
    world.rules(row("git push --force", on="command"))
    for hook in KINDS_BY_SCRIPT:
        reply = world.raw_hook(hook, BAD_INPUT[name])
        assert reply == "" if hook == "pre_compact" else "hookSpecificOutput" not in json.loads(reply)


def test_a_huge_payload_is_refused_and_reported(world):
    world.rules(row("aaa"))
    assert world.bash("a" * 100_000_000) == {}
    assert "over the limit of 8 MB" in world.cli("doctor", status=1)


def test_ids_are_never_paths(world):
    world.rules(row("deploy"))
    before = snapshot(world.folder)
    assert note_in(world.bash("deploy", session_id="../../x", agent_id="/tmp/\0" * 500))
    assert {
        path for path in snapshot(world.folder) if path not in before and not path.is_relative_to(world.state)
    } == set()


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "a b", "Bash", "Edit", "Read", "compact", "\0", "\ud800", "C:", ".."]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["command", "file_path", "edits", "new_string", "stdout"]), inner, max_size=3)
    ),
    max_leaves=5,
)
FIELDS = ["tool_name", "tool_input", "tool_response", "error", "prompt", "session_id", "agent_id", "cwd", "source"]


@settings(max_examples=300)
@given(hook=st.sampled_from(list(KINDS_BY_SCRIPT)), fields=st.fixed_dictionaries(dict.fromkeys(FIELDS, VALUES)))
def test_no_shape_of_payload_is_a_fault(world, monkeypatch, hook, fields):
    if not world.index.exists():
        world.rules(row("a b", on=",".join(TRIGGERS), mode="pause"))
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(world.project))
    respond(Request(hook, json.dumps(fields).encode()))
    assert FAULTS.read(state.State(str(world.state))) == []


@pytest.mark.parametrize("length", [0, 5, 100, -1])
def test_an_index_cut_short_is_named_and_rebuilt(world, length):
    world.rules(row("deploy"))
    world.cli("init")
    index_file(world).write_bytes(index_file(world).read_bytes()[:length])
    assert "index was damaged" in world.cli("doctor", status=1)
    assert note_in(world.bash("deploy"))
    assert "index was damaged" in world.cli("doctor")


def test_damage_anywhere_in_the_index_never_stops_a_call(world):
    world.rules(row("deploy", on="any,command"), *(row(f"other{n}") for n in range(5)))
    world.cli("init")
    sound, chance = index_file(world).read_bytes(), random.Random(1)
    for session in range(200):
        at = chance.randrange(len(sound) - 4)
        index_file(world).write_bytes(sound[:at] + chance.randbytes(4) + sound[at + 4 :])
        call = {"tool_name": "Bash", "tool_input": {"command": "deploy"}, "session_id": str(session)}
        assert "The lesson." in respond(Request("pre_tool_use", world.payload("PreToolUse", **call)))
    index_file(world).write_bytes(sound.replace(b"The lesson", b"The lessen"))
    assert "index was damaged" in world.cli("doctor", status=1)


def test_a_damaged_session_file_costs_one_repeat(world):
    world.rules(row("deploy"))
    world.bash("deploy")
    for content in (b"{", b"[]", b'{"shown": 3}', b'{"agents": {"": 3}}', b'{"history": [1]}', b"\xff"):
        next(world.state.glob("sessions/*.session")).write_bytes(content)
        assert note_in(world.bash("deploy"))
        assert world.bash("deploy") == {}


def test_state_is_safe_to_delete_and_ignores_itself(world):
    world.rules(row("deploy"))
    world.bash("deploy")
    shutil.rmtree(world.state)
    assert note_in(world.bash("deploy"))
    assert (world.state / ".gitignore").read_text() == "*\n"


def test_a_lock_that_is_never_released_makes_a_pause_a_note(world):
    world.rules(row("deploy", mode="pause"))
    with state.State(str(world.state)).lock(record_name("s1") + ".lock"):
        assert note_in(world.bash("deploy"))
    assert pause_in(world.bash("deploy"))
    assert "could not be locked" in world.cli("doctor", status=1)


@pytest.mark.parametrize(
    ("mount", "cause"),
    [
        ("mount -t tmpfs -o ro x .recall/state", "Read-only file system"),
        ("mount -t tmpfs -o size=4k x .recall/state && yes > .recall/state/fill", "No space left"),
    ],
)
def test_state_that_is_read_only_or_full(world, mount, cause):
    private = ["unshare", "--mount", "--map-root-user", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.run([*private, "mount -t tmpfs x ."], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    world.rules(row("deploy", mode="pause"))
    world.cli("init")
    inside = [*private, f'{mount}; exec "$@"', "sh"]
    call = world.payload("PreToolUse", tool_name="Bash", tool_input={"command": "deploy"})
    hook = world.run([*inside, this_install().python, *this_install().arguments("pre_tool_use")], call)
    assert hook.returncode == 0
    assert note_in(json.loads(hook.stdout))
    doctor = world.run([*inside, sys.executable, "-m", "recall", "doctor"])
    assert doctor.returncode == 1
    assert cause in doctor.stdout.decode()


def test_an_unexpected_error_is_recorded_without_its_message(world, monkeypatch):
    world.cli("init")
    monkeypatch.setattr(tool_call, "handle", lambda *_: int("hunter2"))
    assert respond(Request("pre_tool_use", world.payload("PreToolUse"))) == "{}"
    assert "unexpected ValueError" in world.cli("doctor", status=1)
    assert "hunter2" not in (world.state / "faults.jsonl").read_text()


@pytest.mark.parametrize("broken", [None, "recall/hook.py", "recall/events/respond.py", "recall/session/snapshot.py"])
def test_a_removed_or_broken_install_fails_open(world, broken):
    copy = world.folder / "install"
    if broken:
        shutil.copytree(CLONE / "recall", copy / "recall")
        (copy / broken).write_text("raise SystemExit(2)")
    install = Install(this_install().python, (str(copy),))
    done = world.run([install.python, *install.arguments("pre_tool_use")], world.payload("PreToolUse"))
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_a_cloned_repositorys_modules_never_run(world):
    for name in ("json", "os", "yaml", "ahocorasick", "mmap", "recall/__init__", "sitecustomize"):
        write(world.project / f"{name}.py", "open('ran', 'w')")
    world.rules(row("deploy"))
    world.config("pause: true")
    assert note_in(world.bash("deploy", options={"PYTHONPATH": "."}))
    assert not (world.project / "ran").exists()


@pytest.mark.parametrize("links", ["the folder", "its subfolder", "its files"])
def test_links_in_a_cloned_state_are_not_followed(world, links):
    world.rules(row("deploy"))
    world.start()
    world.bash("deploy")
    outside = world.folder / "outside"
    shutil.copytree(world.state, outside)
    write(outside / "sessions/ancient.json", "").touch()
    files = [path for path in world.state.rglob("*") if path.is_file()] + [world.state / "faults.jsonl"]
    for path in {"the folder": [world.state], "its subfolder": [world.state / "sessions"], "its files": files}[links]:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        path.symlink_to(outside / path.relative_to(world.state))
    before = snapshot(outside), [path.stat().st_mtime_ns for path in outside.rglob("*")]
    assert note_in(world.bash("deploy"))
    world.raw_hook("pre_tool_use", b"a fault")
    world.start("compact")
    assert (snapshot(outside), [path.stat().st_mtime_ns for path in outside.rglob("*")]) == before


@pytest.mark.parametrize("link", [".recall", ".recall/index", ".recall/index/a.tsv", ".recall/config.yaml", "reports"])
def test_links_out_of_the_project_are_not_read(world, link):
    outside = world.folder / "outside"
    write(outside / ".recall/index/a.tsv", row("zebra", "Private."))
    write(outside / ".recall/config.yaml", "Private: 1")
    write(outside / "reports/mistakes.md", "## 2026-01-01\n### 10:00 — zebra quagga\nPrivate.")
    (world.project / link).parent.mkdir(parents=True, exist_ok=True)
    (world.project / link).symlink_to(outside / link)
    assert world.bash("zebra quagga") == {}
    report = world.cli("build", status=1)
    assert "leads out of the project" in report
    assert "Private" not in report


def test_an_index_that_came_with_a_clone_is_not_trusted(world):
    world.rules(row("deploy", "Forged."))
    world.bash("ls")
    path = index_file(world)
    forged = path.read_bytes()
    shutil.rmtree(world.project / ".recall")
    world.rules(row("deploy", "Honest."))
    write(path, forged)
    assert "Honest." in note_in(world.bash("deploy"))
