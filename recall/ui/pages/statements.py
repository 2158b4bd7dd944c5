"""The standing rules of the project's instruction files, and how far each has come on its way to a row."""

import re
import shlex
from collections import Counter

from recall import learning
from recall.learning.adopting import STATES, adoption_of
from recall.learning.proposal import ACCEPTED, WAITING, DraftProposal
from recall.sources.flaws import LintFinding
from recall.ui.pages.figures import latest_stats
from recall.ui.rendering import address
from recall.ui.visit import Caution, Page, Remedy, Visit


def table(visit: Visit) -> Page:
    adoption = adoption_of(visit.project)
    # Of several drafts for one statement, the one that says most about its state comes last, and so stays.
    proposals = [it for it in learning.list_proposals(visit.project, None) if isinstance(it, DraftProposal)]
    drafts = {
        it.statement: it for it in sorted(proposals, key=lambda it: (it.status == ACCEPTED, it.status == WAITING))
    }
    rules = {rule.cells["id"]: rule for rule in latest_stats(visit.project)[0].rules}
    words = visit["q"].lower().split()
    found = [
        it
        for it in adoption.statements
        if visit["state"] in ("", it.state) and all(word in f"{it.text} {it.source}".lower() for word in words)
    ]
    found.sort(
        key=lambda it: (it.id not in drafts and not it.rule_ids, -drafts[it.id].broken if it.id in drafts else 0)
    )
    counts = Counter(it.state for it in adoption.statements)
    values = {"statements": visit.paged(found), "counts": {state: counts[state] for state in STATES}}
    cautions = [*map(_about_loose_row, adoption.loose), *(Caution(str(it)) for it in adoption.problems)]
    return Page("statements.html", values | {"drafts": drafts, "rules": rules, "cautions": cautions})


def _about_loose_row(finding: LintFinding) -> Caution:
    text = f"The rule on `{finding.pattern}` is out of date: {finding.reason}"
    if guess := re.match(r"if it is now (.+?) and .*?run: (.+); if not", finding.fix):
        fields = {"id": finding.id, "source": shlex.split(guess[2])[-1], "stay": "yes"}
        return Caution(text, Remedy(f"It still fits {guess[1]}", "/rules/save", fields))
    return Caution(text, Remedy("Edit or remove it", address("/rules/edit", id=finding.id)))
