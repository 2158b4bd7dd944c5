import pytest

from recall.memory import changes, erasing, pins, save, search, tiers
from recall.memory.browse import lineage, list_cards, select
from recall.memory.card import Card, now
from recall.memory.conflicts import conflicts, settle
from recall.memory.findings import save_finding
from recall.memory.record_store import open_records
from recall.memory.store.session_cards import read_cards
from recall.memory.write import gate
from recall.problems import RecallError
from tests.memory.helpers import bytes_under, found, saved
from tests.world import write

PUSH = [{"pattern": "git push", "on": "command"}]


def test_an_edit_is_searchable_and_leaves_history(memory):
    card = saved(memory, "Deploys go through Jenkins.")
    edited = changes.edit(memory, card.id, {"content": "Deploys go through Buildkite.", "details": None})
    assert (found(memory, "buildkite"), found(memory, "jenkins")) == ([edited.content], [])
    assert (edited.summary, edited.history[0]["was"]["content"]) == (edited.content, card.content)


def test_superseding_carries_the_pin_tags_and_triggers(memory):
    old = saved(memory, "Push to the fork.", pinned=True, tags=["git"], triggers=PUSH, category="commands")
    new = changes.supersede(memory, old.id, {"content": "Push to the team's remote."})
    assert (new.pinned, new.tags, new.triggers, new.category) == (True, old.tags, old.triggers, "commands")
    assert (found(memory, "push"), new.summary) == ([new.content], new.content)
    assert [card.id for card in lineage(memory, new)] == [old.id, new.id]
    with pytest.raises(RecallError, match=f"use {new.id}"):
        changes.supersede(memory, old.id, {"content": "Push elsewhere."})


def test_a_refused_change_changes_nothing(memory):
    old = saved(memory, "Push to the fork.", pinned=True)
    with pytest.raises(RecallError, match="Distil"):
        changes.supersede(memory, old.id, {"content": "word " * 200})
    assert list_cards(memory, select(memory)) == [old]


def test_merging_keeps_what_both_had(memory):
    one, other = (
        saved(memory, "Use pnpm.", tags=["js"]),
        saved(memory, "Install by pnpm.", tags=["deps"], triggers=PUSH),
    )
    merged = changes.merge(memory, one.id, [other.id], "Use pnpm to install.")
    assert (merged.tags, merged.triggers, merged.supersedes) == (["js", "deps"], other.triggers, [other.id])
    assert memory.card(other.id).superseded_by == one.id
    with pytest.raises(RecallError, match="two different"):
        changes.merge(memory, one.id, [one.id])


def test_archiving_hides_a_card_until_it_is_restored(memory):
    card = saved(memory, "Drop the old invoices table.", status="open")
    changes.archive(memory, card.id)
    assert found(memory, "invoices") == []
    assert found(memory, "invoices", select(memory, statuses=["archived"])) == [card.content]
    assert changes.restore(memory, card.id).status == "open"


def test_deleting_reaches_the_original_of_a_local_card_and_an_old_index(world):
    text = "The zanzibarqx account is billed yearly."
    id = world.cli_json("save-insight", "decisions", text, "--trigger", "git push")["id"]
    world.cli("init", "--local-store")
    world.start()
    world.cli("memory", "edit", id, "--trigger", "")
    world.cli("memory", "delete", id)
    assert b"zanzibarqx" not in bytes_under(world.folder)


def test_deleting_takes_the_text_out_of_every_file(memory, world):
    card = saved(memory, "The zanzibarqx account is billed yearly.", triggers=PUSH)
    kept = saved(memory, "Invoices are billed monthly.")
    changes.edit(memory, card.id, {"details": "Ask about zanzibarqx."})
    world.start()
    found(memory, "zanzibarqx")
    changes.delete(memory, card.id)
    assert b"zanzibarqx" not in bytes_under(world.folder)
    assert found(memory, "billed") == [kept.content]


def test_a_changed_source_makes_a_card_stale_until_it_is_confirmed(memory, world):
    source = write(world.project / "db/schema.sql", "create table a;\n")
    card = saved(memory, "There is one table.", source_path=str(source))
    write(source, "create table a;\r\n")
    assert (card.source_path, memory.as_of_now(card).status) == ("db/schema.sql", "active")
    write(source, "create table b;\n")
    assert search(memory, "table").hits[0].card.status == "stale"
    assert [len(list_cards(memory, select(memory, statuses=[name]))) for name in ("stale", "active")] == [1, 0]
    assert [len(found(memory, "table", select(memory, statuses=[name]))) for name in ("stale", "active")] == [1, 0]
    assert memory.as_of_now(changes.confirm(memory, card.id)).status == "active"
    source.unlink()
    assert memory.as_of_now(memory.card(card.id)).status == "stale"
    assert changes.confirm(memory, card.id).source_path == ""


def test_two_values_for_a_claim_conflict_until_one_is_kept(memory):
    old = saved(memory, "We are on Postgres.", claim_key="db", claim_value="postgres")
    new = saved(memory, "Everything moved to a single file.", claim_key="db", claim_value="sqlite")
    assert [(pair.older.id, pair.is_certain) for pair in conflicts(memory)] == [(old.id, True)]
    with pytest.raises(RecallError, match="both values"):
        settle(memory, old.id, new.id, "both")
    settle(memory, new.id, old.id, "newer")
    assert (conflicts(memory), memory.card(old.id).superseded_by) == ([], new.id)


def test_a_possible_conflict_can_be_settled_by_keeping_both(memory):
    ids = [saved(memory, f"The staging database listens on port {port}.").id for port in (5432, 5433)]
    settle(memory, *ids, "both")
    assert (conflicts(memory), len(found(memory, "staging"))) == ([], 2)


def test_feedback_raises_what_was_used_once(memory):
    card = saved(memory, "Deploys go through Buildkite.")
    asked, idle = search(memory, "deploys").retrieval_id, search(memory, "buildkite").retrieval_id
    for used in (True, [card.id]):
        tiers.give_feedback(memory, asked, used)
    assert tiers.give_feedback(memory, idle, False)["retrievalQuality"] == {"rated": 2, "used": 1, "rate": 0.5}
    assert (memory.card(card.id).tier, memory.card(card.id).uses) == ("hot", 1)
    with pytest.raises(RecallError, match="no search has"):
        tiers.give_feedback(memory, "q0", True)


@pytest.mark.parametrize(
    ("fields", "days", "tier"),
    [
        ({}, 6, "hot"),
        ({}, 8, "warm"),
        ({}, 31, "cold"),
        ({"memory_type": "correction"}, 31, "warm"),
        ({"memory_type": "preference"}, 91, "cold"),
        ({"pinned": True}, 999, "hot"),
    ],
)
def test_unused_cards_sink(memory, fields, days, tier):
    card = saved(memory, "Deploys go through Buildkite.", tier="hot", **fields)
    card.created_at = now(days_ago=days)
    memory.store.put(card)
    tiers.sink_unused(memory)
    assert memory.card(card.id).tier == tier


def test_crowding_pins_are_named(memory):
    cards = [saved(memory, f"{letter * 9} " * 45) for letter in "abcde"]
    for card in cards:
        assert not pins.pin_budget(memory).advice
        pins.pin(memory, card.id)
    assert cards[0].id in pins.pin_budget(memory).advice
    assert pins.unpin(memory, cards[0].id).tier == "warm"


def pairs(memory):
    return [(pair.older.id, pair.newer.id) for pair in conflicts(memory)]


@pytest.mark.parametrize("edited", [0, 1], ids=["the older", "the newer"])
@pytest.mark.parametrize("mended", [0, 1], ids=["the older", "the newer"])
def test_an_edit_makes_a_conflict_and_another_clears_it(memory, edited, mended):
    texts = ["The staging database listens on port 5432.", "Invoices are numbered by year."]
    ids = [saved(memory, text).id for text in (reversed(texts) if edited == 0 else texts)]
    card = changes.edit(memory, ids[edited], {"content": "The staging database listens on port 5433."})
    assert pairs(memory) == [tuple(ids)]
    assert ids[1 - edited] in gate.warnings_about(memory, card)[0]
    changes.edit(memory, ids[mended], {"content": "Refunds need a second signature."})
    assert pairs(memory) == []


def test_superseding_and_restoring_are_judged_too(memory):
    pin = saved(memory, "The staging database listens on port 5432.", pinned=True)
    other = saved(memory, "Invoices are numbered by year.")
    new = changes.supersede(memory, other.id, {"content": "The staging database listens on port 5433."})
    assert pairs(memory) == [(pin.id, new.id)]
    settle(memory, pin.id, new.id, "newer")
    pins.pin(memory, changes.restore(memory, pin.id).id)
    assert pairs(memory) == [(pin.id, new.id)]
    with read_cards(memory.location.file_for_hooks, memory.project.root, memory.keys) as reader:
        assert {card.id: reader.rival_of(card) for card in reader.pins()}[pin.id] == new.id


def test_a_card_that_now_looks_secret_can_still_be_changed_and_is_named(memory):
    memory.store.put(card := Card("Use password " + "q7Zr2Kx9Lm for staging.", project=memory.keys[0]))
    edited = changes.edit(memory, card.id, {"content": card.content, "tags": ["staging"]})
    assert f"recall memory delete {card.id}" in gate.warnings_about(memory, edited)[0]
    with pytest.raises(RecallError, match="looks like a password"):
        changes.edit(memory, card.id, {"details": card.content})


def test_a_key_with_many_values_has_fewer_pairs_than_cards(memory):
    ids = [saved(memory, f"Fact {number}.", claim_key="port", claim_value=str(number)).id for number in range(8)]
    assert pairs(memory) == [(id, ids[-1]) for id in ids[:-1]]


def test_keeping_the_older_is_told_in_its_true_direction(memory):
    older, newer = (saved(memory, f"The database listens on port {port}.") for port in (5432, 5433))
    winner, loser = settle(memory, older.id, newer.id, "older"), memory.card(newer.id)
    assert (winner.id, winner.supersedes, winner.superseded_by) == (older.id, [newer.id], "")
    assert (loser.status, loser.superseded_by) == ("superseded", older.id)


def test_deleting_erases_earlier_copies_and_names_other_text(memory, world):
    first = saved(memory, "Call the plumber on Fridays.")
    second = changes.supersede(memory, first.id, {"content": "My door is the quokka one, by the lift."})
    third = changes.supersede(memory, second.id, {"content": "My door is the quokka one."})
    erased = erasing.erase(memory, third.id)
    assert (erased.also, erased.kept, memory.card(first.id).superseded_by) == ([second.id], [first.id], "")
    assert f"recall memory delete {first.id}" in erased.advice
    assert b"quokka" not in bytes_under(world.user_home)


def test_deleting_erases_the_proposal_that_a_card_came_from(memory, world):
    card = saved(memory, "Always call me Quokka.", pinned=True)
    said = "no, from now on always call me quokka please"
    with open_records(memory.project) as records:
        evidence = [{"session": "s1", "said": said}]
        records.put("proposal", "p1", {"rule": card.content, "accepted_as": card.id, "evidence": evidence}, "accepted")
        records.put("session", "s1", {"remarks": [{"words": said}, {"words": "use tabs in makefiles"}]})
    changes.delete(memory, card.id)
    assert b"quokka" not in bytes_under(world.user_home).lower()
    with open_records(memory.project) as records:
        assert len(records.all("proposal", "accepted")) == 1
        assert records.get("session", "s1")["remarks"][1] == {"words": "use tabs in makefiles"}


def test_every_way_of_saving_a_trigger_warns_as_lint_would(memory):
    dead = {"triggers": [{"pattern": "Co-Authored-By", "on": "command"}]}
    answers = [save(memory, {"content": "Leave out the co-author line.", **dead}) for _ in range(2)]
    edited = changes.edit(memory, saved(memory, "Sign no commit for me.").id, dead)
    finding = save_finding(memory, "Trailers break the changelog.", dead, confirm=True)
    for warnings in (
        *(answer.warnings for answer in answers),
        gate.warnings_about(memory, edited),
        finding["warnings"],
    ):
        assert "Co-Authored-By" in warnings[0]


def test_a_correction_with_no_trigger_gets_a_hint(memory):
    assert "add a trigger" in save(memory, {"content": "Install with pnpm.", "memory_type": "correction"}).next_action
    triggered = {"content": "Ship by tag.", "memory_type": "correction", "triggers": ["make ship"]}
    assert save(memory, triggered).next_action == "None."
