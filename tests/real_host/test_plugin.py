import json
import shutil
import sys
import sysconfig
from pathlib import Path

import click

from recall import __version__
from recall.plugin.wiring import hooks_file
from tests.real_host.conftest import ISOLATED
from tests.world import CLONE, row, snapshot, wait_until

ECHO = [["Bash", {"command": "echo hello"}]]


def test_the_plugin_files_are_up_to_date():
    assert (CLONE / "hooks/hooks.json").read_text() == hooks_file(), "run `make example`"
    assert json.loads((CLONE / ".claude-plugin/plugin.json").read_text())["version"] == __version__


def lend_libraries(data):
    """The host has no network here, so pip is left to find that everything is there."""
    places = dict.fromkeys(("base", "platbase"), str(data / sys.implementation.cache_tag))
    folder = Path(sysconfig.get_path("purelib", "venv", places))
    folder.mkdir(parents=True)
    for path in Path(click.__file__).parents[1].iterdir():
        if not path.name.startswith(("pip", "setuptools", "pkg_resources", "_distutils", "_editable", "pre_action")):
            (folder / path.name).symlink_to(path)


def test_the_plugin_from_install_to_uninstall(world, claude, session, monkeypatch):
    def host(*arguments):
        done = world.run([*ISOLATED, claude, "plugin", *arguments])
        assert done.returncode == 0, done
        return done.stdout.decode()

    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")  # The Python whose libraries are lent.
    source = world.folder / "source"
    for name in (".claude-plugin", "agents", "hooks", "index", "recall", "skills"):
        shutil.copytree(CLONE / name, source / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CLONE / name, source)
    for manifest in (source, source / ".claude-plugin/plugin.json"):
        assert host("validate", manifest).rstrip().endswith("Validation passed")
    host("marketplace", "add", source)
    host("install", "recall@recall")
    data = world.home / ".claude/plugins/data/recall-recall"
    lend_libraries(data)
    world.cli("uninstall")
    world.rules(row("echo", "MARK", "command"))
    world.cli("save-insight", "decisions", "PINNED directive.", "--pin")

    assert "PINNED" not in session()[0]
    assert any(
        b"recall is not ready yet" in path.read_bytes() for path in world.home.glob(".claude/projects/*/*.jsonl")
    )
    wait_until(lambda: (data / "ready").exists() or (data / "failed").exists(), 150)
    assert (data / "ready").exists(), (data / "setup.log").read_text()

    search = [["mcp__plugin_recall_recall__memory_search", {"query": "directive"}]]
    allowed = ["--settings", json.dumps({"permissions": {"allow": ["mcp__plugin_recall_recall"]}})]
    heard = session(ECHO, search, [["Bash", {"command": "recall --version"}]], flags=allowed)
    assert ("PINNED" in heard[0], "MARK" in heard[1], "retrievalId" in heard[2]) == (True, True, True)
    assert __version__ in heard[3]
    assert world.answered_by() == "daemon"
    assert world.cli_json("doctor")["ok"]

    world.cli("init")
    heard = session(ECHO)
    assert (heard[0].count("PINNED"), heard[1].count("MARK")) == (1, 1)

    kept = snapshot(world.project / ".recall/index")
    host("uninstall", "recall@recall")
    assert (data.exists(), snapshot(world.project / ".recall/index")) == (False, kept)
    assert "PINNED" in world.cli("search", "directive")
