"""Piped JSON passes on output that the host throws away, so these ask the real one."""

import codecs
import json

import pytest

from tests.world import CLONE, row, write


def bash(command):
    return ["Bash", {"command": command}]


def test_each_kind_of_note_reaches_the_model(world, session):
    file = str(write(world.project / "db/schema.sql", "old\n"))
    write(world.project / "reports/mistakes.md", "## 2026-01-01\n### 10:00 — Zebra quagga mixup\nMARK-keywords\n")
    patterns = {"prompt": "ship it", "any": "anything", "command": "git status", "read": "*.sql", "path": "db/**"}
    patterns |= {"content": "drop table", "tool": "Write", "error": "failed badly"}
    world.rules(
        *(row(pattern, f"MARK-{on}", on) for on, pattern in patterns.items()), row("hidden 42", "MARK-piped", "error")
    )
    heard = session(
        [bash("echo anything")],
        [bash("git -C . status")],
        [["Read", {"file_path": file}]],
        [["Edit", {"file_path": file, "old_string": "old", "new_string": "DROP TABLE a"}]],
        [["Write", {"file_path": str(world.project / "new.txt"), "content": "x"}]],
        [bash("echo failed badly; exit 3")],
        [bash("sh -c 'echo hidden $((6 * 7)); exit 1' | tail -1")],
        [bash("echo zebra quagga")],
        [bash("echo anything")],
        prompt="Please ship it.",
    )
    marks = [sorted(part.partition("”")[0] for part in text.split("MARK-")[1:]) for text in heard]
    expected = ["prompt", "any", "command", "read", "content path", "tool", "error", "piped", "keywords", ""]
    assert [" ".join(found) for found in marks] == expected
    assert "rules active" not in heard[0]
    assert world.answered_by() == ("process" if "mcp_tool" in world.settings.read_text() else "daemon")
    calls = world.cli_json("doctor")["last_calls"]
    assert all(
        when
        for event, when in calls.items()
        if event not in ("PreCompact", "SessionEnd", "SubagentStart", "SubagentStop")
    )


def test_a_paused_command_has_not_run_and_runs_on_the_retry(world, session):
    world.rules(row("touch", "MARK", "command", mode="pause"))
    heard = session([bash("touch one"), bash("touch two")], [bash("ls")], [bash("touch one")])
    assert heard[1].count("MARK") == 2
    assert "one" not in heard[2].split()
    assert "MARK" not in heard[3]
    assert (world.project / "one").exists()
    assert not (world.project / "two").exists()


def test_a_subagent_gets_the_lesson_that_its_parent_had(world, session):
    world.rules(row("echo", "MARK", "command"))
    task = {"description": "Help", "prompt": "SUBTASK", "subagent_type": "general-purpose"}
    parent, child = session(
        [bash("echo a")], [["Agent", task]], [bash("echo b")], subagent=[[bash("echo c")], [bash("echo d")]]
    )
    assert [number for number, text in enumerate(parent) if "MARK" in text] == [1]
    assert ["MARK" in text for text in child] == [False, True, False]


def test_a_lesson_is_kept_restated_and_fires_again_after_compact(world, session):
    world.rules(row("echo", "MARK", "command"))
    assert "MARK" in session([bash("echo a")])[1]
    assert "MARK" not in session([bash("echo b")], flags=["--continue"])[1]
    asked = session(prompt="/compact", flags=["--continue"])[0]
    assert "Keep them in the summary, word for word:\n- [this project's] “MARK”" in asked
    heard = session([bash("echo c")], flags=["--continue"])
    assert "before the compaction, and still hold:\n- [this project's] “MARK”" in heard[0]
    assert "MARK" in heard[1]
    assert [entry["context"] for entry in world.log()] == [0, 1]


@pytest.mark.parametrize("place", ["subfolder", "worktree"])
def test_from_a_subfolder_or_a_worktree(world, session, place):
    world.rules(row("echo", "MARK", "command"))
    cwd = (
        world.add_worktree(world.folder / "beside")
        if place == "worktree"
        else write(world.project / "web/a", "").parent
    )
    assert "MARK" in session([bash("echo a")], cwd=cwd)[1]


def test_hooks_wired_twice_act_once(world, session):
    world.rules(row("echo", "NOTE", "command"), row("touch", "PAUSE", "command", mode="pause"))
    example = (CLONE / "settings.example.json").read_text().replace("${CLAUDE_PROJECT_DIR}", str(CLONE))
    write(world.settings.with_name("settings.json"), example)
    heard = session([bash("echo a")], [bash("touch one")], [bash("touch two")], [bash("touch one")])
    assert [(text.count("“NOTE"), text.count("“PAUSE")) for text in heard[1:]] == [(1, 0), (0, 1), (0, 1), (0, 0)]


def test_the_example_settings_work_as_they_are_in_a_clone(world, session):
    for name in (".venv", "recall"):
        (world.project / name).symlink_to(CLONE / name)
    write(world.settings, codecs.BOM_UTF8 + (CLONE / "settings.example.json").read_bytes())
    world.rules(row("echo", "MARK", "command"))
    assert "MARK" in session([bash("echo a")])[1]


def test_a_removed_install_lets_calls_run(world, session):
    world.rules(row("touch", on="command", mode="pause"))
    write(world.settings, world.settings.read_text().replace(json.dumps(str(CLONE)), '"/gone"'))
    session([bash("touch one")])
    assert (world.project / "one").exists()
