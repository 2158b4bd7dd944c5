import pytest

from recall.memory.card import now
from tests.world import note_in, write


def test_an_empty_project(agent):
    answer = agent("session_start")
    assert (answer["context"], answer["hints"], answer["lastSessionAge"]) == ("", [], None)
    assert set(answer["tierSummary"].values()) == {0}
    assert answer["storage"]["backend"] == "sqlite"
    assert answer["backgroundTasks"]["embedding"]["phase"] == "loading"


def test_the_context_is_what_the_hook_gives_and_is_cached_until_a_refresh(world, agent):
    agent.store("Never deploy on a Friday.", pinned=True)
    first = agent("session_start")
    assert first["context"] == note_in(world.start())
    agent.store("Answer in British English.", pinned=True)
    assert agent("session_start") == first
    assert "British" in agent("session_context")["context"]
    assert "British" in agent("session_refresh")["context"]
    assert agent("session_start")["tierSummary"]["pinned"] == 2


def test_a_refresh_brings_the_cards_of_the_new_task(agent):
    agent.store("The invoice exporter needs the ledger timezone set to UTC.")
    assert agent("session_refresh")["context"] == ""
    assert "UTC" in agent("session_refresh", task="fix the timezone in the invoice exporter")["context"]


def test_pins_past_half_the_budget(world, agent):
    world.config("context_budget: 300")
    agent.store("Short answers, please.", pinned=True)
    assert agent("status")["hints"] == []
    assert "unpin" in agent("memory_store", content="Explain every step. " * 8, pinned=True)["warnings"][0]
    answer = agent("session_start")
    assert [hint["type"] for hint in answer["hints"]] == ["pinned_budget_pressure"]
    assert 0 < len(answer["context"]) <= 300


def test_the_end_sinks_unused_cards_and_dates_the_next_start(agent, memory):
    card = memory.card(agent.store("The old cluster is in Dublin."))
    card.created_at = now(days_ago=40)
    memory.store.put(card)
    assert agent("session_end")["sunk"] == {"cold": 1, "warm": 0}
    assert agent("session_start")["lastSessionAge"].endswith(" ago")


@pytest.mark.parametrize("switch", ["variable", "file", "config"])
def test_kill_switches(world, agent, monkeypatch, switch):
    agent.store("Never deploy on a Friday.", pinned=True)
    assert agent("session_start")["context"]
    if switch == "variable":
        monkeypatch.setenv("RECALL_OFF", "1")
    elif switch == "file":
        write(world.user_home / "state/.recall-off", "")
    else:
        world.config("enabled: false")
    for tool in ("session_start", "session_refresh", "session_context", "session_end", "status"):
        answer = agent(tool)
        assert not answer.get("context")
        assert [hint["type"] for hint in answer["hints"]] == ["switched_off"]


def test_a_store_that_cannot_be_opened_is_reported_until_it_is_back(world, agent):
    store = world.user_home / "memory.db"
    store.mkdir(parents=True)
    assert "Carry on" in agent("memory_search", fails=True, query="a")["next_action"]
    assert agent("status")["hints"][0]["type"] == "store_unavailable"
    store.rmdir()
    assert agent.store("It is back.")


def test_a_store_that_is_damaged_in_use_is_never_replaced_in_silence(world, agent):
    agent.store("A fact.")
    write(world.user_home / "memory.db", b"junk" * 2000)
    assert "was damaged" in agent.error("memory_store", content="Another fact.")
    assert agent("status")["hints"][0]["type"] == "store_was_damaged"


@pytest.mark.postgres_only
def test_a_teams_server_that_goes_down_and_comes_back(agent, store_url, postgres):
    card = agent.store("Never deploy on a Friday.", pinned=True)
    with postgres.down():
        assert agent.found("deploy") == [card]
        answer = agent("session_start")
        assert "Friday" in answer["context"]
        assert [hint["type"] for hint in answer["hints"]] == ["store_degraded"]
        assert "local copy" in agent("memory_conflicts")["hints"][0]
        assert "nothing was written" in agent.error("memory_store", content="Releases are tagged.")
    assert agent.store("Releases are tagged.")
    assert agent("session_start")["hints"] == []
