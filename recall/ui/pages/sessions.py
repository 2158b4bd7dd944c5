from recall.measuring.stats import shown_in
from recall.memory.store.selection import EVERYTHING
from recall.ui.pages.figures import latest_stats
from recall.ui.visit import Page, Visit


def table(visit: Visit) -> Page:
    return Page("sessions.html", {"sessions": visit.paged(latest_stats(visit.project)[0].sessions)})


def one(visit: Visit) -> Page:
    shown = visit.paged(shown_in(visit.project, visit["id"]))
    # The figures keep no card's text, so that a deleted card leaves no copy there.
    with visit.memory() as memory:
        cards = memory.store.cards(EVERYTHING._replace(ids=[str(item["id"]) for item in shown.items]))
    return Page("session.html", {"shown": shown, "texts": {card.id: card.content for card in cards}})
