"""What holds for every tool."""

import json

import pytest
from jsonschema import Draft202012Validator
from mcp import MCPError, types

from recall.hosts.claude_code import server
from recall.mcp.tools.table import TOOLS
from recall.memory.retrieval import ranking
from tests.world import CLONE, snapshot

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
SAMPLES = {"string": "text", "integer": 1, "number": 0.5, "boolean": True, "array": []}
REQUIRED = {
    "memory_store": "content", "memory_search": "query", "memory_supersede": "old_id new_content",
    "memory_update": "id op", "memory_pin": "id", "memory_unpin": "id", "memory_feedback": "retrievalId used",
    "kb_ingest": "path", "kb_search": "query", "save_finding": "project claim", "search_findings": "query",
    "start_research": "topic",
}  # fmt: skip


def least_arguments(name):
    return {each: SAMPLES[TOOLS[name].arguments[each].get("type", "boolean")] for each in TOOLS[name].required}


def test_the_list_is_short_valid_allowed_and_documented(agent):
    listed = agent.portal.call(agent.client.list_tools)
    assert len(json.dumps(listed.model_dump(by_alias=True, mode="json", exclude_none=True))) < 12_000
    assert [tool.name for tool in listed.tools] == list(server.TOOLS)
    for tool in listed.tools:
        Draft202012Validator.check_schema(tool.input_schema)
        assert tool.input_schema.get("required", []) == REQUIRED.get(tool.name, "").split()
        row = next(line for line in (CLONE / "docs/mcp.md").read_text().splitlines() if f"| `{tool.name}` |" in line)
        assert [name for name in tool.input_schema["properties"] if f"`{name}`" not in row] == []


@pytest.mark.parametrize("name", TOOLS)
def test_a_missing_mistyped_or_unknown_argument_is_named(agent, name):
    least = least_arguments(name)
    for missing in least:
        assert f"needs {missing}" in agent.error(name, **least | {missing: None})
    for argument in TOOLS[name].arguments:
        assert f"{argument} must be of the type" in agent.error(name, **least | {argument: [[1]]})
    if name not in ("memory_update", "memory_supersede"):  # These two fail sooner, on their made-up id.
        assert "colour" in agent.result(name, least | {"colour": "red"}).content[0].text


@pytest.mark.parametrize("text", ["", " ", "\0", "' OR 1=1 --", "../..", "数据库 🎉", "x" * 200_000, TOKEN], ids=len)
def test_no_text_is_a_fault_and_no_secret_is_echoed_or_kept(world, agent, text):
    card = agent.store("Releases are cut from the main branch.")
    for name, tool in TOOLS.items():
        sound = least_arguments(name) | {each: card for each in ("id", "old_id") if each in tool.arguments}
        sound |= {"op": "edit"} if name == "memory_update" else {"confirm": True} if name == "save_finding" else {}
        for argument in tool.arguments:
            answer = agent.result(name, sound | {argument: text}).content[0].text
            assert "Memory is unavailable" not in answer, (name, argument)
            assert TOKEN not in answer
            assert len(answer) < 30_000
        agent("memory_set_project")
    assert not any(content and TOKEN.encode() in content for content in snapshot(world.folder).values())


def test_values_sent_as_strings_are_understood(agent):
    card = agent.store("Deploy with make ship.", pinned="true", tags='["ops", "make"]', importance="0.9")
    (found,) = agent("memory_search", query="deploy", limit="1", tiers="warm, hot")["results"]
    assert (found["id"], found["pinned"], found["tags"], found["importance"]) == (card, True, ["ops", "make"], 0.9)


def test_an_unknown_tool_gets_the_nearest_name(agent):
    with pytest.raises(MCPError, match="did you mean memory_search") as raised:
        agent.result("memory_serch", {})
    assert raised.value.code == types.INVALID_PARAMS


def test_every_tool_says_what_it_may_change(agent):
    hints = {tool.name: tool.annotations for tool in agent.portal.call(agent.client.list_tools).tools}
    assert {each.open_world_hint for each in hints.values()} == {False}
    assert all(each.read_only_hint or each.destructive_hint is not None for each in hints.values())
    changing = [name for name, each in hints.items() if each.destructive_hint]
    assert sorted(changing) == ["memory_supersede", "memory_unpin", "memory_update"]


def test_an_unexpected_error_goes_to_doctor_without_its_message(world, agent, monkeypatch):
    monkeypatch.setattr(ranking, "search", lambda *_: int("hunter2"))
    assert agent.error("memory_search", query="a") == "unexpected ValueError"
    assert "unexpected ValueError: 1 time(s), last in memory_search" in world.cli("doctor", status=1)
