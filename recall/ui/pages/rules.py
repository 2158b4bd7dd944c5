from collections.abc import Callable

from recall.measuring.stats import RuleStats
from recall.project.config import load_config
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
    muted = load_config(visit.project)[0].mute
    return Page("rules.html", {"rules": visit.paged(found), "total": len(active), "order": order, "muted": muted})


def mute(visit: Visit) -> Done:
    editing.mute(visit.project, visit["id"])
    return Done(f"Muted {visit['id']}.", "/rules")


def unmute(visit: Visit) -> Done:
    editing.unmute(visit.project, visit["id"])
    return Done(f"{visit['id']} fires again.")
