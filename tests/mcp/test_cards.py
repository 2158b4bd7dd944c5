import pytest

from tests.world import note_in, write

pytestmark = pytest.mark.usefixtures("store_url")
PORT_5432, PORT_5433 = (f"The staging database listens on port {port}." for port in (5432, 5433))


def test_store_answers_like_the_gate(agent):
    saved = agent("memory_store", content="Use pnpm here, since the lockfile is pnpm's.", memory_type="correction")
    assert (saved["action"], saved["result"], saved["category"]) == ("save-insight", "saved", "lessons_learned")
    again = agent("memory_store", content="use pnpm here, since the lockfile is pnpm's")
    assert (again["result"], again["id"]) == ("updated_existing", saved["id"])
    assert agent("memory_store", content="Currently editing main.py")["result"] == "ignored"
    assert agent("memory_store", content="A fact.", importance=7)["result"] == "rejected"
    assert agent("memory_store", content="A fact.", triggers=[{"pattern": "the"}])["result"] == "rejected"
    assert agent("memory_store", content="Prefers tabs.", memory_type="preference")["status"] == "active"


def test_a_trigger_fires_at_once_follows_a_supersession_and_stops_when_archived(world, agent):
    old = agent.store("Use pnpm, not npm.", triggers=[{"pattern": "npm install", "on": "command"}])
    assert "Use pnpm" in note_in(world.bash("npm install"))
    new = agent("memory_supersede", old_id=old, new_content="Use bun, not npm.")["id"]
    assert "Use bun" in note_in(world.bash("npm install", session_id="s2"))
    assert (agent.found("npm"), agent.found("npm", statuses=["superseded"])) == ([new], [old])
    assert new in agent.error("memory_supersede", old_id=old, new_content="Use yarn.")
    agent("memory_update", id=new, op="archive")
    assert world.bash("npm install", session_id="s3") == {}


def test_superseding_by_text_that_was_just_stored_does_not_store_it_twice(agent):
    old, new = agent.store(PORT_5432), agent.store(PORT_5433)
    assert agent("memory_supersede", old_id=old, new_content=PORT_5433)["id"] == new
    assert agent.found("staging") == [new]


def test_each_op_on_one_card(agent):
    card = agent.store("The cache may be the cause.", status="hypothesis")
    steps = [
        ("confirm", "active", "hot"), ("demote", "active", "warm"), ("promote", "active", "hot"),
        ("resolve", "resolved", "hot"), ("archive", "archived", "hot"), ("restore", "resolved", "hot"),
    ]  # fmt: skip
    for op, status, tier in steps:
        answer = agent("memory_update", id=card, op=op)
        assert (answer["id"], answer["status"], answer["tier"]) == (card, status, tier)
    agent("memory_update", id=card, op="edit", content="The proxy was the cause.", category="debug_history")
    assert agent.found("proxy", category="debug_history") == [card]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"op": "delete"}, "unknown op"),
        ({"op": "edit"}, "nothing to change"),
        ({"op": "edit", "colour": "red"}, "'colour' is unknown"),
        ({"op": "confirm", "content": "New."}, "changes no field"),
        ({"op": "archive", "other_ids": ["m1"]}, "takes no other_ids"),
        ({"op": "merge"}, "needs other_ids"),
        ({"op": "merge", "other_ids": ["m1"], "content": "New."}, "no memory has that id"),
    ],
)
def test_a_refused_update_changes_nothing(agent, arguments, message):
    card = agent.store(PORT_5432)
    before = agent("memory_search", query="staging")["results"]
    assert message in agent.error("memory_update", id=card, **arguments)
    assert agent("memory_search", query="staging")["results"] == before


@pytest.mark.parametrize(("op", "left"), [("supersede", 1), ("merge", 1), ("keep_both", 2)])
def test_each_way_to_settle_a_conflict(agent, op, left):
    old, new = agent.store(PORT_5432), agent.store(PORT_5433)
    assert [pair["ids"] for pair in agent("memory_conflicts")["conflicts"]] == [[old, new]]
    agent("memory_update", id=new, op=op, other_ids=[old])
    assert agent("memory_conflicts")["conflicts"] == []
    assert set(agent.found("staging")) == set([new, old][:left])


def test_pins(agent):
    short, long = agent.store("Answer in British English."), agent.store("Keep every word of this. " * 30)
    assert agent("memory_pin", id=short)["pinned"]
    assert "British" in agent("session_context")["context"]
    assert "Distil" in agent("memory_pin", fails=True, id=long)["next_action"]
    assert not agent("memory_unpin", id=short)["pinned"]
    assert agent("session_context")["context"] == ""


def test_feedback_moves_the_tier_and_the_quality(agent):
    card = agent.store(PORT_5432)
    first, second = (agent("memory_search", query="staging")["retrievalId"] for _ in range(2))
    assert "did not return" in agent.error("memory_feedback", retrievalId=first, used=["m1"])
    agent("memory_feedback", retrievalId=first, used=False)
    assert agent.found("staging", tiers=["hot"]) == []
    agent("memory_feedback", retrievalId=second, used=[card])
    assert agent.found("staging", tiers=["hot"]) == [card]
    assert agent("status")["retrievalQuality"] == {"rated": 2, "used": 1, "rate": 0.5}


def test_projects(agent):
    ours, everywhere = agent.store("Our queue is Kafka."), agent.store("Drain a queue before use.", project="global")
    assert agent("memory_set_project", project="other") == {"project": "other", "cards": 0}
    theirs = agent.store("Their queue runs on SQS.")
    assert set(agent.found("queue")) == {theirs, everywhere}
    assert set(agent.found("queue", project="all")) == {ours, theirs, everywhere}
    assert agent("memory_set_project", project="my projét")["cards"] == 1
    agent("memory_set_project", project="other")
    agent("memory_set_project")
    assert set(agent.found("queue")) == {ours, everywhere}


def test_long_results_are_cut_unless_asked_for_alone(agent):
    for number in range(5):
        agent.store(f"Report {number} on zebras.", details=f"Stripe {number}. " * 1500)
    assert {len(result["details"]) for result in agent("memory_search", query="zebras")["results"]} == {4001}
    assert len(agent("memory_search", query="zebras", limit=1)["results"][0]["details"]) == 14_999


def test_findings(agent):
    finding = {"project": "survey", "claim": "Batching writes doubles the throughput.", "evidence": ["run 7"]}
    asked = agent("save_finding", **finding)
    assert (asked["status"], len(asked["warnings"])) == ("confirmation_required", 1)
    assert agent("start_research", topic="throughput")["results"] == []
    saved = agent("save_finding", **finding, confirm=True)
    assert (saved["status"], saved["warnings"]) == ("ok", [])
    repeated = agent("save_finding", **finding, confirm=True)
    assert (repeated["status"], repeated["existing_finding"]["id"]) == ("duplicate_suggestion", saved["id"])
    assert agent("save_finding", **finding, confirm=True, confidence=2)["status"] == "rejected"
    agent("save_finding", **finding, confirm=True, confidence=0.95, finding_id=saved["id"])
    agent.store("Throughput is measured nightly.")
    (found,) = agent("search_findings", query="throughput")["results"]
    assert (found["id"], found["confidence"], found["evidence"]) == (saved["id"], 0.95, ["run 7"])
    assert agent("save_finding", **finding, confirm=True, allow_similar=True)["id"] != saved["id"]


def test_the_knowledge_base_reads_only_the_projects_own_files(world, agent):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    write(world.project / "docs/ops.md", f"# Ops\n\nIntro.\n\n## Rollback\n\nRun the zebra script with {token}.\n")
    write(world.project / "docs/private.md", "Zebra salaries.")
    write(world.project / ".gitignore", "private.md\n")
    outside = write(world.folder / "outside.md", "Zebra diary.")
    (world.project / "docs/link.md").symlink_to(outside)
    assert agent("kb_ingest", path="docs")["files"] == 1
    for path in (str(outside), "../outside.md", "docs/link.md", "~", ".git/config"):
        assert "outside" in agent.error("kb_ingest", path=path)
    assert agent("kb_ingest", path="docs/private.md")["files"] == 0
    (found,) = agent("kb_search", query="zebra")["results"]
    assert (found["source_path"], found["source_line"]) == ("docs/ops.md", 5)
    assert token not in found["content"]
