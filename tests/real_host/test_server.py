"""The MCP server and the resident hook. No test here names one of our tools in `--allowedTools`."""

import json

import pytest

from tests.real_host import test_sessions as with_scripts
from tests.real_host.test_sessions import bash
from tests.world import row, write

CORRECTION = {
    "content": "MARK: use pnpm here, since the lockfile is pnpm's.",
    "memory_type": "correction",
    "triggers": [{"pattern": "touch package-lock.json", "on": "command"}],
}
STORE = ["mcp__recall__memory_store", CORRECTION]


@pytest.fixture
def resident(world, session, claude_mcp):
    world.cli("init", "--resident")
    return session


@pytest.mark.parametrize("flags", [[], ["--resident"], ["--user"]], ids=str)
def test_a_correction_stored_through_mcp_fires_in_a_new_session(world, session, claude_mcp, flags):
    world.cli("uninstall")
    assert "allow rules" in world.cli("init", *flags)
    assert '"result":"saved"' in session([STORE], cwd=write(world.project / "web/a", "").parent)[1]
    heard = session([bash("touch other")], [bash("touch package-lock.json")])
    assert ["MARK" in text for text in heard] == [False, False, True]


def test_without_the_allow_rules_the_host_refuses_the_call(world, session, claude_mcp):
    world.cli("init")
    write(world.settings, json.dumps(json.loads(world.settings.read_text()) | {"permissions": {}}))
    assert "permission" in session([STORE])[1]
    assert "no allow rule" in world.cli("doctor")


@pytest.mark.parametrize(
    "check",
    [
        with_scripts.test_each_kind_of_note_reaches_the_model,
        with_scripts.test_a_paused_command_has_not_run_and_runs_on_the_retry,
        with_scripts.test_a_subagent_gets_the_lesson_that_its_parent_had,
        with_scripts.test_a_lesson_is_kept_restated_and_fires_again_after_compact,
        with_scripts.test_hooks_wired_twice_act_once,
    ],
)
def test_the_resident_hook_does_as_the_scripts_do(world, resident, check):
    check(world, resident)


def test_the_resident_hook_works_from_a_worktree(world, resident):
    with_scripts.test_from_a_subfolder_or_a_worktree(world, resident, "worktree")


def test_text_reaches_the_resident_hook_as_it_was_written(world, resident):
    awkward = "${cwd} $& $1 \\n é 🎉"
    world.rules(row(awkward, "MARK-call"), row("${tool_name}", "MARK-prompt", "prompt"))
    heard = resident([bash(f"echo '{awkward}'")], prompt="Print ${tool_name} now.")
    assert ("MARK-prompt" in heard[0], "MARK-call" in heard[1]) == (True, True)


def test_the_resident_hook_keeps_to_the_project_when_the_agent_enters_another(world, resident):
    world.rules(row("echo", "MARK", "command"))
    write(world.project / "vendored/.recall/index/recall-index.tsv", "")
    assert "MARK" in resident([bash("cd vendored")], [bash("echo a")])[2]


def test_the_kill_switch_in_the_hosts_environment_reaches_the_resident_hook(world, resident):
    world.rules(row("echo", "MARK", "command"))
    write(world.settings.with_name("settings.json"), '{"env": {"RECALL_OFF": "1"}}')
    assert "MARK" not in resident([bash("echo a")])[1]
    world.settings.with_name("settings.json").unlink()
    assert "MARK" in resident([bash("echo a")])[1]


def test_a_server_that_cannot_start_lets_calls_run_and_doctor_says_so(world, resident):
    world.rules(row("touch", on="command", mode="pause"))
    host_file = world.home / ".claude.json"
    write(host_file, host_file.read_text().replace('"-P"', '"-S"'))
    resident([bash("touch one")])
    assert (world.project / "one").exists()
    assert "the MCP server is not answering" in world.cli("doctor", status=1)
    world.cli("init", "--resident")
    assert "had calls, and no hook ran" in world.cli("doctor", status=1)
    resident([bash("touch two")])
    assert not (world.project / "two").exists()
    assert "answers a trial call" in world.cli("doctor")
