import os
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from recall.daemon import control
from tests.world import World

pytest_plugins = ["tests.models", "tests.hook_paths", "tests.stores"]
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
ELSEWHERE = ("RECALL_STORE_URL", "HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """No test sees this machine's own settings, rules or git configuration."""
    for name in [
        name
        for name in os.environ
        if name.startswith(("CLAUDE", "CODEX_", "COPILOT_", "GEMINI_", "OPENCODE_", "GIT_", "XDG_"))
        or name.endswith(("RECALL_OFF", "RECALL_HOME"))
        or name in ELSEWHERE
    ]:
        monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    monkeypatch.setenv("RECALL_CLAUDE", str(tmp_path / "no-claude"))
    monkeypatch.chdir(tmp_path)
    yield
    for home in {socket.parents[1] for socket in tmp_path.rglob("daemon-*.sock")}:
        with mock.patch.dict(os.environ, RECALL_HOME=str(home)):
            control.stop()


@pytest.fixture
def world(tmp_path, scratch_home):
    return World(tmp_path)


# `make quick` runs the rest: what needs no host, browser, server or install, and starts few processes.
SLOW_PATHS = (
    "real_host/", "other_hosts/", "daemon/", "ui/", "mcp/", "setup/", "memory/team/", "memory/transfer/",
    "test_installs", "test_plugin", "test_docs", "test_fuzz", "test_durability", "test_embedding",
    "test_fetching", "test_vectors", "tree_sitter", "test_precision", "test_real_files",
    "events/test_faults", "events/test_memories", "test_released", "test_switches", "test_lifecycle",
)  # fmt: skip


def pytest_collection_modifyitems(items):
    for item in items:
        variants = item.callspec.params.values() if hasattr(item, "callspec") else ()
        if {"postgres", "resident"} & set(map(str, variants)) or any(
            part in item.nodeid.partition("::")[0] for part in SLOW_PATHS
        ):
            item.add_marker(pytest.mark.slow)
