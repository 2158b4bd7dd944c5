import os
import time

import pytest

from recall.engine.dedup import REMEMBERED_CALLS
from recall.events.respond import respond
from recall.model.request import Request
from recall.session import audit, cleanup
from tests.world import note_in, pause_in, row, write


@pytest.fixture
def fired(world):
    world.rules(row("deploy", "Fired."), row("other", "Never fired."), row("wipe", "Paused.", mode="pause"))
    assert note_in(world.bash("deploy"))
    return world


def test_compaction_keeps_restates_and_rearms(fired):
    for text in (fired.event("PreCompact"), note_in(fired.start("compact"))):
        assert text.startswith("RECALL — ")
        assert "Fired." in text
        assert "Never fired." not in text
    assert note_in(fired.bash("deploy"))
    assert [entry["context"] for entry in fired.log()] == [0, 1]


def test_a_lesson_outlives_a_second_compaction_unless_it_was_removed(fired):
    fired.start("compact")
    assert "Fired." in note_in(fired.start("compact"))
    fired.rules(row("other"))
    assert fired.start("compact") == {}


def test_compaction_rearms_a_spent_pause(fired):
    assert [bool(pause_in(fired.bash("wipe"))) for _ in range(2)] == [True, False]
    fired.start("compact")
    assert pause_in(fired.bash("wipe"))


def test_a_compaction_that_arrives_twice_counts_once(fired):
    assert note_in(fired.start("compact", prompt_id="p"))
    assert fired.start("compact", prompt_id="p") == {}
    fired.bash("deploy")
    assert note_in(fired.start("compact", prompt_id="p"))
    fired.bash("deploy")
    assert [entry["context"] for entry in fired.log()] == [0, 1, 2]


def test_compaction_rearms_one_agent_alone(fired):
    fired.bash("deploy", agent_id="a")
    fired.start("compact", agent_id="a")
    assert fired.bash("deploy") == {}
    assert note_in(fired.bash("deploy", agent_id="a"))


def test_clear_rearms_and_restates_nothing(fired):
    assert note_in(fired.start("clear")) == ""
    assert fired.event("PreCompact") == ""
    assert note_in(fired.bash("deploy"))


def test_nothing_else_rearms(fired):
    fired.start("resume")
    fired.start("startup", session_id="s2")
    fired.start("clear", session_id="s2")
    assert fired.event("SubagentStart", agent_id="a") == fired.event("SessionEnd") == {}
    assert fired.bash("deploy") == {}


def test_a_start_with_no_id_rearms_calls_with_no_id(fired):
    fired.bash("deploy", session_id=None)
    fired.start(session_id=None)
    assert note_in(fired.bash("deploy", session_id=None))


def test_the_user_gets_one_line_with_counts_and_bad_rows(world):
    world.rules(row("good"), row("bad", on="comand"))
    reply = world.start()
    assert list(reply) == ["systemMessage"]
    assert "\n" not in reply["systemMessage"]
    assert "1 rule active | .recall/index/recall-index.tsv:2: unknown `on`" in reply["systemMessage"]
    assert list(world.bash("good bad")) == ["hookSpecificOutput"]


def test_a_fault_is_mentioned_at_the_next_start_only(fired):
    fired.raw_hook("pre_tool_use", b"not JSON")
    assert "fault" in fired.start()["systemMessage"]
    assert "fault" not in fired.start()["systemMessage"]


def test_with_no_rules_there_is_nothing_to_say(world):
    assert world.start() == {}
    assert world.event("PreCompact") == ""


@pytest.mark.parametrize("event", ["SessionStart", "SessionEnd"])
def test_old_state_is_removed(fired, event):
    old = [write(fired.state / name, "") for name in ("sessions/old.json", "index-old.bin", "a.tmp")]
    for path in old:
        os.utime(path, (0, time.time() - 31 * 86400))
    fired.event(event, session_id="s2")
    assert not any(path.exists() for path in old)
    assert fired.bash("deploy") == {}


def test_logs_and_session_files_stay_under_their_caps(world, monkeypatch):
    monkeypatch.setattr(audit.LOG, "max_bytes", 20_000)
    monkeypatch.setattr(cleanup, "MAX_SESSIONS", 10)
    world.rules(*(row(f"word{n}x", f"Lesson {n}.") for n in range(300)))
    for session, calls in enumerate([5] * 40 + [300]):
        respond(Request("session_start", world.payload("SessionStart", session_id=f"s{session}")))
        for n in range(calls):
            call = {"tool_name": "Bash", "tool_input": {"command": f"word{n}x"}, "session_id": f"s{session}"}
            assert "RECALL" in respond(Request("pre_tool_use", world.payload("PreToolUse", **call)))
    logs, sessions = list(world.state.glob("recall-log*")), list(world.state.glob("sessions/*.session"))
    assert [path.stat().st_size <= 20_000 for path in logs] == [True, True]
    assert len(sessions) == len(list(world.state.glob("sessions/*.lock"))) <= 11  # With the one that was starting.
    assert max(path.stat().st_size for path in sessions) < 300 * 16 + REMEMBERED_CALLS * 24 + 200
    assert world.cli_json("log")[-1]["rule"] == "Lesson 299."
