"""How far each statement of the instruction files and logs has come on its way to a rule."""

from collections import defaultdict
from typing import NamedTuple

from recall.learning.proposal import REJECTED, WAITING
from recall.learning.review import drafts_in
from recall.memory.record_store import open_records
from recall.problems import Problem
from recall.project.config import load_config
from recall.project.layout import Project
from recall.rules.adopted import loose_rows, read_sources, tie_of
from recall.sources.flaws import LintFinding
from recall.sources.rules import PlacedRule
from recall.sources.tsv import reader

OPEN, PROPOSED, COVERED, SKIPPED = STATES = ("open", "proposed", "covered", "skipped")
SKIPS = "skipped-statement"


class Statement(NamedTuple):
    id: str
    source: str
    line: int
    text: str
    state: str
    rule_ids: tuple[str, ...] = ()
    """The rows that are tied to it."""
    reason: str = ""
    """Why it is skipped."""
    scope: str = ""
    """Globs of the files that it is about, if not all."""


class Adoption(NamedTuple):
    statements: list[Statement]
    loose: list[LintFinding]
    """The rows whose statement was reworded or removed."""
    problems: list[Problem]


def list_statements(project: Project) -> list[Statement]:
    return adoption_of(project).statements


def adoption_of(project: Project) -> Adoption:
    sources = read_sources(project)
    rows = [it for it in reader.read_rules(project, load_config(project)[0]) if isinstance(it, PlacedRule)]
    rule_ids = defaultdict(list)
    for placed in rows:
        rule_ids[tie_of(placed.rule.source)[1]].append(placed.rule.id)
    with open_records(project) as records:
        drafts, skips = drafts_in(records), records.all(SKIPS)
    waiting = {draft.statement for draft in drafts if draft.status == WAITING}
    reasons = {draft.statement: f"the draft {draft.id} was rejected" for draft in drafts if draft.status == REJECTED}
    reasons |= {skip["statement"]: skip["reason"] for skip in skips}
    statements = []
    for id, (file, written) in sources.statements.items():
        state = COVERED if id in rule_ids else PROPOSED if id in waiting else SKIPPED if id in reasons else OPEN
        more = tuple(rule_ids.get(id, ())), reasons[id] if state == SKIPPED else "", file.scope
        statements.append(Statement(id, file.name, written.line, written.text, state, *more))
    return Adoption(statements, list(loose_rows(project, rows, sources)), sources.problems)
