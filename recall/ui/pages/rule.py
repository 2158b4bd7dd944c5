"""The form for one rule, with its trial and its backtest."""

from recall.build import build
from recall.hosts.transcripts import Reader, find_transcripts
from recall.matching.rule import COLUMNS, Rule, card_source
from recall.measuring.backtest import backtest
from recall.problems import RecallError
from recall.project.config import load_config
from recall.rules import editing
from recall.rules.promotion import promote
from recall.rules.steps import KINDS, Step
from recall.session.replay import Replay
from recall.sources.breadth import why_too_broad
from recall.sources.gate import usable_rule
from recall.sources.tsv.writer import version_of
from recall.ui.visit import Done, Page, Visit

_CELLS = [column for column in COLUMNS if column != "id"]
_NEW = dict.fromkeys(COLUMNS, "") | {"on": "command", "kind": "mistake", "source": "recall ui"}
_BACKTEST_SECONDS = 20


def form(visit: Visit) -> Page | Done:
    if not visit["id"]:
        return Page("rule.html", {"cells": _NEW, "row_version": "", "place": "", "is_derived": False, "KINDS": KINDS})
    placed = next((found for found in build(visit.project).rules if found.rule.id == visit["id"]), None)
    if not placed:
        raise RecallError("no active rule has that id; it may have been removed or muted")
    rule = placed.rule
    if rule.source == card_source(rule.id):
        return Done("That rule is a trigger of this memory.", f"/memories/card?id={rule.id}")
    values = {"cells": rule.cells(), "row_version": version_of(rule), "place": f"{placed.file}:{placed.line}"}
    return Page("rule.html", {**values, "is_derived": rule.derived, "KINDS": KINDS})


def save(visit: Visit) -> Done:
    if visit["derived"]:
        trigger = {name: visit[name] for name in ("pattern", "on", "unless", "mode")}
        saved = promote(visit.project, visit["id"], **trigger, user=False)[0]
    elif visit["id"]:
        saved = editing.edit_rule(visit.project, visit["id"], visit.given(*_CELLS), version=visit["version"])
    else:
        saved = editing.add_rule(visit.project, visit.given(*_CELLS), user=bool(visit["user"]))
    return Done(f"Saved {saved.rule.id} in {saved.file}. It holds from the next call.", "/rules")


def remove(visit: Visit) -> Done:
    removed = editing.remove_rule(visit.project, visit["id"], version=visit["version"])
    return Done(f"Removed {removed.rule.id} from {removed.file}.", "/rules")


def try_it(visit: Visit) -> Page:
    rule, project = _candidate(visit), visit.project
    kind = visit["as"] if visit["as"] in KINDS else KINDS[0]
    payload = Step(kind, visit["text"], visit["file"] or "untitled").event(project.root)
    matches = Replay(project, [rule], load_config(project)[0].wrappers).matches_of(payload) if visit["text"] else []
    return Page("trial.html", {"matches": matches, "too_broad": why_too_broad(rule)})


def backtest_it(visit: Visit) -> Page:
    reader, paths = Reader({}), find_transcripts(visit.project)[::-1]
    steps = reader.read(paths, seconds=_BACKTEST_SECONDS)
    result = backtest(visit.project, [_candidate(visit)], steps, examples=5)
    return Page("backtest.html", {"backtest": result, "is_whole": len(reader.bookmarks) >= len(paths)})


def _candidate(visit: Visit) -> Rule:
    cells = visit.given(*_CELLS) | {"rule": visit["rule"] or "A lesson."}
    return usable_rule(cells, editing.programs_of(visit.project))
