from collections.abc import Callable

from recall.build import build
from recall.measuring.stats import RuleStats
from recall.model.rule import USER_HOME, card_source
from recall.rules import editing
from recall.ui.pages.figures import latest_stats
from recall.ui.visit import Done, Page, Visit

_ORDERS: dict[str, Callable[[RuleStats], str | int]] = {
    "pattern": lambda rule: rule.cells["pattern"].lower(),
    "rule": lambda rule: rule.cells["rule"].lower(),
    "firings": lambda rule: rule.firings,
    "characters": lambda rule: rule.characters,
    "advice": lambda rule: rule.advice.action if rule.advice else "",
}


def table(visit: Visit) -> Page:
    active = [rule for rule in latest_stats(visit.project)[0].rules if rule.active]
    words, order = visit["q"].lower().split(), visit["sort"] if visit["sort"].lstrip("-") in _ORDERS else "-firings"
    found = [rule for rule in active if all(word in " ".join(rule.cells.values()).lower() for word in words)]
    found.sort(key=_ORDERS[order.lstrip("-")], reverse=order.startswith("-"))
    built = build(visit.project)
    silenced = {name for placed in built.muted for name in (placed.rule.id, placed.rule.lesson)}
    values = {
        "rules": visit.paged(found),
        "total": len(active),
        "order": order,
        "own": {placed.rule.id for placed in built.rules if placed.rule.home == USER_HOME},
        "muted": [placed.rule for placed in built.muted],
        "idle_mutes": [id for id in built.config.mute if id not in silenced],
        "problems": built.problems,
        "card_source": card_source,
    }
    return Page("rules.html", values)


def mute(visit: Visit) -> Done:
    files = editing.mute(visit.project, visit["id"]).files
    message = f"Muted {visit['id']}, in {files[0]}." if files else f"{visit['id']} was muted already."
    return Done(message, "" if visit["stay"] else "/rules")


def unmute(visit: Visit) -> Done:
    muting = editing.unmute(visit.project, visit["id"])
    if not muting.files:
        return Done(f"{visit['id']} was not muted.")
    return Done(f"{visit['id']} fires again." if muting.rules else f"Took {visit['id']} off the muted list.")
