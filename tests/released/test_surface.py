import json
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.released.surface import surface
from tests.world import CLONE, note_in, row

RELEASES = {path.stem: json.loads(path.read_text()) for path in Path(__file__).parent.glob("*.json")}
RELEASED_BOOT = (
    "import sys\ntry:\n sys.path+=sys.argv[2:]\n"
    " from recall.hook import main\n main(sys.argv[1])\nfinally:\n sys.exit(0)"
)


@pytest.mark.parametrize("release", RELEASES)
def test_every_command_option_tool_route_and_python_name_is_still_there(release):
    now = surface()
    missing = [
        (name, part)
        for kind in now
        for name, parts in RELEASES[release][kind].items()
        for part in ["", *parts]
        if name not in now[kind] or part not in ["", *now[kind][name]]
    ]
    assert missing == []


def test_hooks_wired_by_1572345_fire_and_are_told_what_they_lack(world):
    world.cli("init")
    hooks = json.loads(world.settings.read_text())["hooks"]
    del hooks["Stop"], hooks["SubagentStop"]
    hooks["PostToolUse"][0]["matcher"] = "^(Bash|PowerShell)$"
    for (group,) in hooks.values():
        entry = group["hooks"][0]
        entry["args"][3] = RELEASED_BOOT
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


def test_hooks_wired_by_537a928_fire_through_the_daemon(world):
    world.rules(row("git push", "Old.", "command"))
    boot = [sys.executable, "-I", "-S", "-c", RELEASED_BOOT]
    folders = [str(CLONE), sysconfig.get_path("platlib")]
    world.run([*boot, "session_start", *folders], world.payload("SessionStart", source="startup"))
    call = world.payload("PreToolUse", tool_name="Bash", tool_input={"command": "git push"})
    assert "Old." in note_in(json.loads(world.run([*boot, "pre_tool_use", *folders], call).stdout))
    assert world.answered_by() == "daemon"
