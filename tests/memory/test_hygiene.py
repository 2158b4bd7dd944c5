from recall.memory.card import Card, now
from recall.memory.changes import merge
from recall.memory.hygiene import hygiene
from recall.memory.store.selection import EVERYTHING
from tests.memory.helpers import saved
from tests.world import write


def test_repeats_are_folded_into_the_fullest_card(memory):
    short = saved(memory, "The cron host rotates logs weekly.")
    full = saved(memory, "The cron host rotates logs weekly, on Sundays.")
    reworded = saved(memory, "Logs are rotated weekly by the cron host.")
    before = memory.store.cards(EVERYTHING)
    merges = hygiene(memory).merges
    assert [(found.keep.id, found.other.id) for found in merges] == [(full.id, short.id), (full.id, reworded.id)]
    assert memory.store.cards(EVERYTHING) == before
    for found in merges:
        merge(memory, found.keep.id, [found.other.id])
    assert hygiene(memory).to_json() == {"merges": [], "stale": []}


def test_cards_that_disagree_or_belong_to_two_projects_are_left_apart(memory):
    for content in ("The API polls the queue.", "The queue polls the API.", "The API never polls the queue.", "!?"):
        saved(memory, content)
    saved(memory, "The API polls the queue.", project="other")
    saved(memory, "The pool size is set.", claim_key="pool", claim_value="5")
    saved(memory, "A pool size is set.", claim_key="pool", claim_value="9")
    assert hygiene(memory, "all").merges == []


def test_a_changed_file_and_long_disuse_make_a_card_stale(world, memory):
    write(world.project / "Procfile", "web: one")
    drawn = saved(memory, "There is one web process.", source_path="Procfile")
    write(world.project / "Procfile", "web: two")
    idle, pinned = (Card(f"Old {pin}", created_at=now(400), pinned=pin) for pin in (False, True))
    memory.store.put(idle)
    memory.store.put(pinned)
    assert {item.card.id: item.reason for item in hygiene(memory).stale} == {
        drawn.id: "Procfile has changed or gone",
        idle.id: "not used or confirmed for 180 days",
    }
