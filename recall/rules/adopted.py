"""Rows that are tied to statements: writing them with their examples, and noticing when a statement has gone."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from copy import deepcopy
from difflib import get_close_matches
from typing import Any, NamedTuple

from recall import environment
from recall.hosts.instructions import is_personal
from recall.model.rule import USER_HOME, Rule
from recall.problems import Problem, RecallError
from recall.project.config import load_config
from recall.project.files import shown_path
from recall.project.layout import Project
from recall.rules import examples
from recall.rules.drafts import FIRES, SILENT, Draft
from recall.rules.editing import add_rules
from recall.rules.verifying import check_examples, rules_of
from recall.sources.flaws import LintFinding
from recall.sources.markdown.discovery import Discovery, SourceFile
from recall.sources.markdown.standing import Written, statements_in
from recall.sources.rules import PlacedRule
from recall.sources.tsv.writer import home_to_write

CHECK = "statement"
_PRIVATE = "private memory"
_TIE = re.compile(r"(.+)#(s[0-9a-f]{9})")


class Sources(NamedTuple):
    statements: dict[str, tuple[SourceFile, Written]]
    """By id, in the order of the files."""
    read: set[str]
    """The names of the files."""
    problems: list[Problem]


def read_sources(project: Project, only: str = "") -> Sources:
    """Reads the instruction files; with `only`, just those that a `source` cell names so."""
    found = Discovery(project, load_config(project)[0])
    sources = Sources({}, set(), found.problems)
    for file in (file for file in found.files if only in ("", _name_in_rows(file))):
        try:
            for written in statements_in(file):
                sources.statements.setdefault(written.id, (file, written))
            sources.read.add(file.name)
        except RecallError as error:
            sources.problems.append(Problem(file.name, 0, str(error)))
    return sources


def source_cell(file: SourceFile, statement: str) -> str:
    return f"{_name_in_rows(file)}#{statement}"


def tie_of(source: str) -> tuple[str, str]:
    """The file and the statement's id in a `source` cell, or two empty texts."""
    found = _TIE.fullmatch(source)
    return (found[1], found[2]) if found else ("", "")


def _name_in_rows(file: SourceFile) -> str:
    """The path of an auto memory holds the user's name, which a committed row should not."""
    return file.name if file.boundary or file.is_global else _PRIVATE


def adopt(project: Project, draft: Draft, *, user: bool = False) -> tuple[list[PlacedRule], str]:
    """Writes the rows and the examples, and returns the rows and the fixture's path."""
    if draft.statement:
        name = tie_of(draft.rows[0]["source"])[0]
        if not (found := read_sources(project, name).statements.get(draft.statement)):
            raise RecallError(f"its statement in {name} was reworded or removed; reject it, and draft it anew")
        user = user or found[0].is_global
    wrappers = load_config(project)[0].wrappers
    rules = rules_of(draft, wrappers)
    try:
        fired = check_examples(project, draft, rules, wrappers)
    except RecallError as error:
        raise RecallError(f"{error}. Its examples must hold: undo the edit, or propose it with others") from error
    home = home_to_write(project, user)
    examples.read_examples(home)  # What would keep the examples from being written must stop the rows too.
    rows = add_rules(project, rules, user=user)
    examples.add_examples(
        home, [_entry(row.rule.id, rule, draft, fired) for row, rule in zip(rows, rules, strict=True)]
    )
    return rows, shown_path(examples.path_in(home), project.root)


def _entry(id: str, rule: Rule, draft: Draft, fired: list[Rule]) -> dict[str, Any]:
    fires = [call for call, by in zip(draft.calls[FIRES], fired, strict=True) if by is rule]
    # A copy, since YAML would write an alias for a list that it meets twice.
    return {"rule": id, **({FIRES: fires} if fires else {}), SILENT: deepcopy(draft.calls[SILENT])}


def loose_rows(project: Project, rules: Sequence[PlacedRule], sources: Sources | None = None) -> Iterator[LintFinding]:
    """The rows whose statement was reworded or removed. They go on firing."""
    tied = [placed for placed in rules if not placed.rule.derived and tie_of(placed.rule.source)[1]]
    if not tied:
        return
    sources, taken = sources or read_sources(project), {tie_of(placed.rule.source)[1] for placed in tied}
    for rule, path, line in tied:
        name, id = tie_of(rule.source)
        if id in sources.statements or not _can_be_judged(project, rule, name, sources):
            continue
        free = {it.text: it for file, it in sources.statements.values() if file.name == name and it.id not in taken}
        naming = [text for text in free if len(rule.pattern) > 2 and rule.pattern in text]
        fix = shlex.join(["recall", "remove", rule.id])
        if close := get_close_matches(rule.rule, naming or free, n=1, cutoff=0 if naming else 0.45):
            edit = shlex.join(["recall", "edit", rule.id, "--source", f"{name}#{free[close[0]].id}"])
            fix = f"if it is now {name}:{free[close[0]].line} and the row still fits, run: {edit}; if not: {fix}"
        yield LintFinding(
            CHECK, path, line, rule.id, rule.pattern, f"its statement in {name} was reworded or removed", fix
        )


def _can_be_judged(project: Project, rule: Rule, name: str, sources: Sources) -> bool:
    """Not if the file is a teammate's own, another project's, or there but not read."""
    if name.startswith("~") or os.path.isabs(name):
        return rule.home == USER_HOME and (name in sources.read or not os.path.lexists(environment.expand_user(name)))
    if rule.home == USER_HOME or name == _PRIVATE or is_personal(name):
        return False
    return name in sources.read or not os.path.lexists(os.path.join(project.root, name))
