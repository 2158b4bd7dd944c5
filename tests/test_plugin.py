import json
import os
import shutil
import sys

import pytest

from recall.hosts.launch import Install
from recall.plugin.environment import hand_over
from tests.world import CLONE, wait_until, write


@pytest.fixture
def plugin(world):
    """Runs a hook of a copy of the plugin whose one library cannot be installed."""
    root = world.folder / "plugin"
    shutil.copytree(CLONE / "recall", root / "recall")
    write(root / "pyproject.toml", '[project]\ndependencies = ["./absent"]\n[project.optional-dependencies]\n')

    def run(script, **environment):
        command = [sys.executable, *Install("", (str(root),), "main_in_plugin").arguments(script)]
        done = world.run(command, b"{}", CLAUDE_PLUGIN_DATA=world.folder / "data", PIP_NO_INDEX=1, **environment)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode().strip()

    return run


def test_until_it_is_ready_calls_get_silence(plugin, world):
    assert [plugin("pre_tool_use"), plugin("pre_compact"), plugin("session_start", RECALL_OFF=1)] == ["{}", "", "{}"]
    assert not (world.folder / "data").exists()


def test_a_failed_setup_is_named_with_its_log(plugin, world):
    assert "not ready yet" in json.loads(plugin("session_start", RECALL_PLUGIN_EXTRAS="sematic"))["systemMessage"]
    wait_until((world.folder / "data/failed").exists, 60)
    assert "the extras are semantic and postgres" in (world.folder / "data/setup.log").read_text()
    assert "setup.log" in json.loads(plugin("session_start", RECALL_PLUGIN_EXTRAS="sematic"))["systemMessage"]


def test_copilot_starts_the_setup_too(plugin):
    assert "not ready yet" in plugin("copilot:session_start:claude", RECALL_PLUGIN_EXTRAS="sematic")


def test_on_windows_another_python_runs_as_a_child_since_exec_would_end_the_hook(monkeypatch, capfd):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(os, "execv", None)
    with pytest.raises(SystemExit) as ended:
        hand_over([sys.executable, "-c", "print('answered')"])
    assert (ended.value.code, capfd.readouterr().out) == (0, "answered\n")
