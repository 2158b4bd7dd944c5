import pytest

from recall.memory.card import Card
from recall.memory.retrieval.relevance import relevant_cards
from recall.memory.store.session_cards import read_cards
from tests.memory.helpers import saved


@pytest.mark.sqlite_only
@pytest.mark.parametrize("aside", [{"project": "elsewhere"}, {"tier": "knowledge"}, {"status": "superseded"}])
def test_cards_that_cannot_be_shown_do_not_drown_one_that_can(memory, aside):
    card = saved(memory, "Stripe webhooks must be verified with the raw request body.")
    with memory.writing():
        for number in range(450):
            memory.store.put(Card(f"Stripe webhooks, part {number}.", **{"project": card.project} | aside))
    with read_cards(memory.location.own_file, memory.project.root, memory.keys) as reader:
        assert [found.id for found in relevant_cards(reader, "Why do the Stripe webhooks fail?")] == [card.id]
