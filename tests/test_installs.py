"""The ways in which people get recall: a wheel, a git URL, or a clone and settings.example.json."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.world import CLONE, git, note_in, pause_in, row, wait_until, write


def copy_of_the_clone(folder):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "tests", "state", "dist")
    return shutil.copytree(CLONE, folder, ignore=ignored)


def run_wired(world, settings, event, **fields):
    entry = json.loads(settings.read_text())["hooks"][event][0]["hooks"][0]
    project = world.environment["CLAUDE_PROJECT_DIR"]
    command = [word.replace("${CLAUDE_PROJECT_DIR}", project) for word in (entry["command"], *entry["args"])]
    done = world.run(command, world.payload(event, **fields))
    assert done.returncode == 0
    return json.loads(done.stdout or "{}")


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_installed_outside_the_checkout(world, source):
    clone, environment = copy_of_the_clone(world.folder / "clone"), world.folder / "my énv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    # The libraries are lent from this environment, so that the test needs no network.
    libraries = sysconfig.get_path("purelib")
    write(next(environment.glob("lib/*/site-packages")) / "lent.pth", libraries)
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=clone, check=True)
        requirement = next(clone.glob("dist/*.whl"))
    else:
        for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "all"]):
            git(clone, *arguments)
        requirement = f"git+{clone.as_uri()}"
    pip = [environment / "bin/python", "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--ignore-installed", "--no-deps", requirement], check=True)
    shutil.rmtree(clone)

    assert (
        world.run([environment / "bin/recall", "init", "--pack", "starter", "--pack", "irreversible"]).returncode == 0
    )
    assert json.dumps(str(CLONE)) not in world.settings.read_text()
    assert "rules active" in run_wired(world, world.settings, "SessionStart")["systemMessage"]
    wait_until(lambda: json.loads(world.run([environment / "bin/recall", "daemon", "status", "--json"]).stdout)["pid"])
    assert note_in(run_wired(world, world.settings, "PreToolUse", **bash("git add -A")))
    assert world.answered_by() == "daemon"
    assert pause_in(run_wired(world, world.settings, "PreToolUse", **bash("git reset --hard")))
    assert world.run([environment / "bin/recall", "doctor"]).returncode == 0

    environment.rename(world.folder / "moved")
    assert run_wired(world, world.settings, "PreToolUse", **bash("git clean -f")) == {}
    assert "moved or removed" in world.cli("doctor", status=1)


@pytest.fixture
def clone(world):
    folder = copy_of_the_clone(world.folder / "clone")
    git(folder, "init", "-q")
    os.symlink(sys.prefix, folder / ".venv")
    with (folder / "index/recall-index.tsv").open("a") as index:
        index.write(row("my own thing") + "\n")
    return folder


def test_clone_edit_the_tsv_and_copy_the_example(world, clone):
    world.environment["CLAUDE_PROJECT_DIR"] = str(clone)
    settings = write(clone / ".claude/settings.json", (clone / "settings.example.json").read_text())
    assert note_in(run_wired(world, settings, "PreToolUse", **bash("my own thing")))
    assert world.cli_json("log")[0]["pattern"] == "my own thing"
    assert "All is well." in world.cli("doctor")


def test_the_clone_serves_another_project_until_that_has_a_home(world, clone):
    write(world.settings, (clone / "settings.example.json").read_text().replace("${CLAUDE_PROJECT_DIR}", str(clone)))
    script = [sys.executable, clone / "hooks/pre_tool_use.py"]

    def fires(session, **options):
        payload = world.payload("PreToolUse", session_id=session, **bash("my own thing"))
        return bool(json.loads(world.run(script, payload, **options).stdout))

    assert note_in(run_wired(world, world.settings, "PreToolUse", **bash("my own thing")))
    assert world.run([sys.executable, clone / "build_index.py"]).stdout.startswith(b"Compiled")
    assert fires("a")
    assert (clone / "state/recall-log.jsonl").exists()
    assert not fires("b", RECALL_HOME=world.user_home)
    world.rules(row("other"))
    assert not fires("c")


def test_init_never_uses_the_clones_index(world, clone):
    world.cli("init", CLAUDE_PROJECT_DIR=clone)
    assert world.cli_json("list", CLAUDE_PROJECT_DIR=clone) == []


@pytest.mark.parametrize("script", sorted((CLONE / "hooks").glob("*.py")), ids=lambda path: path.name)
def test_each_script_runs_from_any_folder(world, script):
    done = world.run([sys.executable, script], b"{}", cwd=world.home, RECALL_HOME=world.user_home)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"" if script.stem == "pre_compact" else b"{}", b"")
