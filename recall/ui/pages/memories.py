from recall.memory import browse, pins, projects
from recall.memory.card import STATUSES
from recall.memory.categories import categories
from recall.memory.retrieval import ranking
from recall.memory.write import saving
from recall.problems import RecallError
from recall.ui.visit import PAGE_SIZE, Done, Page, Visit


def table(visit: Visit) -> Page:
    with visit.memory() as memory:
        selection = browse.select(
            memory,
            project=visit["project"] or None,
            category=visit["category"],
            tiers=visit["tier"].split() if visit["tier"] != "pinned" else None,
            statuses=STATUSES if visit["status"] == "any" else visit["status"].split(),
            pinned=visit["tier"] == "pinned" or None,
        )
        if visit["q"]:
            found = ranking.search(memory, visit["q"], selection, PAGE_SIZE)
            cards, hints = visit.paged([hit.card for hit in found.hits]), found.hints
        else:
            listed = browse.list_cards(memory, selection, PAGE_SIZE + 1, visit.offset)
            cards, hints = visit.paged(listed, skipped=visit.offset), [memory.store.notice]
        choices = {"projects": list(projects.known_projects(memory)), "categories": list(categories(memory.store))}
        values = {"cards": cards, "hints": list(filter(None, hints)), "budget": pins.pin_budget(memory), **choices}
        return Page("memories.html", values | {"keys": memory.keys})


def save(visit: Visit) -> Done:
    with visit.memory() as memory:
        answer = saving.save(memory, {**visit.given("content", "category"), "source": "recall ui"})
    if not answer.card:
        raise RecallError(f"{answer.reason}. {answer.next_action}")
    advice = answer.next_action.removeprefix("None.").removeprefix("None:")
    return Done(f"Saved. {advice}", f"/memories/card?id={answer.card.id}")
