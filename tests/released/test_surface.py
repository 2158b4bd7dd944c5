import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from recall import moved
from tests.released.surface import interfaces, parameters
from tests.world import note_in, row

RELEASES = {path.stem: json.loads(path.read_text()) for path in Path(__file__).parent.glob("*.json")}
# Internal names whose job has gone, or changed.
GONE = {
    "recall.quick_imports:QuickImports", "recall.server.kept_index:keep_between_calls", "recall.files:TextFile",
    "recall.host.replies:note", "recall.host.replies:pause", "recall.host.replies:session_start",
    "recall.host.replies:text_of_note", "recall.events.reminders:with_cards", "recall.tuning.eval_file:Case",
    "recall.tuning.examples:payload_fields", "recall.memory.identity:common_git_folder",
    "recall.setup.ignore:missing_ignore_rule", "recall.setup.wiring_checks:check_wiring",
    "recall.sources.markdown.lesson:Trigger",
}  # fmt: skip
BOOT_OF_1572345 = (
    "import sys\ntry:\n sys.path+=sys.argv[2:]\n"
    " from recall.hook import main\n main(sys.argv[1])\nfinally:\n sys.exit(0)"
)


@pytest.mark.parametrize("release", RELEASES)
def test_every_command_option_tool_and_route_is_still_there(release):
    now = interfaces()
    missing = [
        (name, part)
        for kind in now
        for name, parts in RELEASES[release][kind].items()
        for part in ["", *parts]
        if name not in now[kind] or part not in ["", *now[kind][name]]
    ]
    assert missing == []


@pytest.mark.parametrize("release", RELEASES)
def test_every_python_name_still_imports_with_its_parameters(release):
    missing = []
    for place, wanted in RELEASES[release]["names"].items():
        module, _, name = place.partition(":")
        try:
            assert set(wanted) <= set(parameters(getattr(importlib.import_module(module), name)))
        except (AssertionError, AttributeError, ImportError):
            missing.append(place)
    assert set(missing) - GONE == set()


def test_an_old_path_gives_the_very_same_object_and_a_wrong_one_the_usual_error():
    from recall.homes import Project
    from recall.host import transcripts

    assert Project is importlib.import_module("recall.project").Project
    assert transcripts.Reader is importlib.import_module("recall.hosts.transcripts").Reader
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("recall.no_such_module")
    with pytest.raises(ImportError):
        from recall.homes import no_such_name  # noqa: F401


def test_the_table_leads_only_to_modules_that_exist():
    for home in {home for homes in moved.MODULES.values() for home in homes.split()}:
        assert importlib.import_module(f"recall.{home}").__file__


def test_the_table_is_loaded_only_on_a_miss():
    code = "import sys, recall.api, recall.cli, recall.events; print('recall.moved' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_hooks_wired_by_1572345_fire_and_are_told_what_they_lack(world):
    world.cli("init")
    hooks = json.loads(world.settings.read_text())["hooks"]
    del hooks["Stop"], hooks["SubagentStop"]
    hooks["PostToolUse"][0]["matcher"] = "^(Bash|PowerShell)$"
    for (group,) in hooks.values():
        entry = group["hooks"][0]
        entry["args"][3] = BOOT_OF_1572345
        del entry["bash"], entry["powershell"]
    world.settings.write_text(json.dumps({"hooks": hooks}))
    world.rules(row("git push", "Old.", "command"), row("git commit", "New.", "command", only_if="not edited NEWS.md"))
    assert "run `recall init`" in world.start()["systemMessage"]
    entry, call = (
        hooks["PreToolUse"][0]["hooks"][0],
        world.payload("PreToolUse", tool_name="Bash", tool_input={"command": "git push"}),
    )
    assert "Old." in note_in(json.loads(world.run([entry["command"], *entry["args"]], call).stdout))
    assert world.bash("git commit") == {}  # These hooks would not have seen the edit.
    assert "no hook is wired for Stop" in world.cli("doctor", status=1)
