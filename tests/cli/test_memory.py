import json

from recall.model.trigger import Trigger
from tests.memory.helpers import made_up_token, saved
from tests.world import write

PORT = "The staging database listens on port {}."


def insight(world, *arguments, status=0):
    return json.loads(world.cli("save-insight", *arguments, status=status))


def test_every_flag_of_save_insight_reaches_the_card(memory, world):
    write(world.project / "ci.yml", "jobs:")
    flags = "--summary S --details D --tag a --tag b --source review --status open --importance 0.9 --confidence 1"
    flags += (
        " --source-path ci.yml --claim-key k --claim-value v --trigger=--no-verify --trigger *.lock --on any --on path"
    )
    card = memory.card(insight(world, "tasks", "--no-verify hides lint errors.", "--pin", *flags.split())["id"])
    assert (card.summary, card.details, card.tags, card.source, card.status) == ("S", "D", ["a", "b"], "review", "open")
    assert (card.importance, card.confidence, card.source_path, card.claim_value) == (0.9, 1, "ci.yml", "v")
    assert (card.pinned, card.triggers) == (True, [Trigger("--no-verify", "any"), Trigger("*.lock", "path")])


def test_save_insight_answers_in_json_and_exits_1_only_on_a_rejection(world):
    assert insight(world, "preferences", "Tabs, not spaces.")["action"] == "ignored"
    assert insight(world, "decisions", "Use Redis.", "--importance", "high", status=1)["action"] == "rejected"
    assert made_up_token() not in world.cli("save-insight", "integrations", made_up_token(), status=1)
    assert "go with --trigger" in world.cli("save-insight", "decisions", "Use Redis.", "--on", "command", status=2)
    write(world.user_home / "memory.db", b"rubbish" * 100)
    assert "is kept as" in insight(world, "decisions", "Use Redis.", status=1)["reason"]


def test_a_flag_can_be_searched_for(memory, world):
    card = saved(memory, "Pass --dry-run before any release.")
    answer = world.cli_json("search", "--dry-run", "--limit", "1")
    assert (answer["mode"], [result["id"] for result in answer["results"]]) == ("keyword", [card.id])
    assert "Nothing matches" in world.cli("search", "zebra")


def test_a_card_through_its_life(memory, world):
    old = saved(memory, PORT.format(5432), tags=["db"]).id
    assert world.cli_json("edit-memory", old, "--tag", "", "--category", "integrations")["tags"] == []
    new = world.cli_json("memory", "supersede", old, PORT.format(6432))["id"]
    for change, field, value in [("pin", "pinned", True), ("unpin", "tier", "warm"), ("resolve", "status", "resolved")]:
        assert world.cli_json("memory", change, new)[field] == value
    shown = world.cli("memory", "show", old)
    assert ("tags was db" in shown, f"{new} (resolved)" in shown) == (True, True)
    assert [len(world.cli_json("memory", "list", *flags)) for flags in ([], ["--all"])] == [1, 2]
    world.cli("memory", "delete", new)
    assert "no memory has that id" in world.cli("memory", "show", new, status=1)
    assert "No such option" in world.cli("memory", "edit", old, "--sumary", status=2)


def test_review_names_a_conflict_with_the_command_that_settles_it(memory, world):
    old, new = (saved(memory, PORT.format(port)).id for port in (5432, 5433))
    assert f"recall memory settle {old} {new} --keep" in world.cli("memory", "review")
    world.cli("memory", "supersede", old, new)
    assert (world.cli_json("memory", "conflicts"), memory.card(old).superseded_by) == ([], new)


def test_a_defined_category_is_listed_and_in_the_contract(world):
    world.cli("define-category", "Run Books", "--description", "What to do at night.", "--weight", "1.5")
    assert "run_books\t0\t1.5\tWhat to do at night." in world.cli("list-categories")
    assert len(json.loads(world.cli("contract"))["categories"]) == 15
    assert "weight must be" in world.cli("category", "define", "x", "--weight", "nan", status=1)
