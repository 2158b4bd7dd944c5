"""What is the resident hook's own. The tests in tests/events run on it too."""

import json

import pytest

from recall.hosts.claude_code.resident import TOOL, payload_from
from recall.hosts.launch import server_command
from tests.mcp.lines import Lines
from tests.world import row


def bash(command, **fields):
    return {"script": "pre_tool_use", "tool_name": "Bash", "tool_input": json.dumps({"command": command}), **fields}


@pytest.fixture
def server(world):
    world.rules(row("deploy", "MARK"))
    with Lines(server_command(), world.environment, world.project) as lines:
        yield lines.greet()


def reply(server, arguments):
    return server.ask("tools/call", name=TOOL, arguments=arguments)["content"][0]["text"]


def test_calls_that_arrive_together_and_a_script_share_one_record(world, server):
    for number in range(50):
        server.send("tools/call", name=TOOL, arguments=bash("deploy", session_id="s1", tool_use_id=f"t{number}"))
    assert sum("MARK" in json.dumps(server.read()) for _ in range(50)) == 1
    assert world.bash("deploy") == {}
    assert len(world.log()) == 1


def test_a_kept_index_follows_the_rules_and_survives_its_file(world, server):
    for number in range(3):
        world.rules(row(f"deploy{number}", f"MARK{number}"))
        for session in "ab":
            assert f"MARK{number}" in reply(server, bash("deploy0 deploy1 deploy2", session_id=session))
        next(world.state.glob("index-*")).write_bytes(b"")
        assert f"MARK{number}" in reply(server, bash("deploy0 deploy1 deploy2", session_id="c"))


def test_odd_arguments_get_silence_and_the_server_stays_up(server):
    odd = [{}, {"script": []}, {"script": "session_start"}, bash("a") | {"tool_input": "{oops"}, bash("a", cwd=3)]
    assert [reply(server, arguments) for arguments in odd] == ["{}"] * len(odd)
    assert "MARK" in reply(server, bash("deploy \ud800", tool_use_id="\udfff"))


@pytest.mark.parametrize(
    ("sent", "read"), [('{"stdout": "a"}', {"stdout": "a"}), ("404", "404"), ("[a] b", "[a] b"), ("true", "true")]
)
def test_a_response_that_is_text_stays_text(sent, read):
    assert json.loads(payload_from({"tool_response": sent})) == {"tool_response": read}
