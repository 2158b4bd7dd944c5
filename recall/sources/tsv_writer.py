"""Adds a row to a TSV, keeping its comments, column order, encoding and line ends."""

import os
from itertools import chain, count

from recall.files import TextFile, read_text, write_atomically
from recall.homes import CURATED_INDEX, Home, stays_inside
from recall.matching.rule import COLUMNS, NOTE, Rule
from recall.problems import Problem, RecallError
from recall.sources import tsv
from recall.sources.tsv_cells import delimiter_of, join_cells, split_rows

HEADER = "\t".join(COLUMNS) + "\n"


def append_rule(home: Home, rule: Rule) -> str:
    """Add the rule to the home's curated index, under an id of its own, and return that file's path."""
    path = os.path.join(home.index_folder, CURATED_INDEX)
    if not stays_inside(path, home.boundary):
        raise RecallError(f"{path} is behind a link that leads out of the project; replace the link with a copy")
    with home.state.lock():
        try:
            file = read_text(path, tsv.MAX_BYTES) if os.path.exists(path) else TextFile(HEADER)
        except RecallError as error:
            raise RecallError(f"{path}: {error}") from error
        _give_own_id(rule, file.text, path)
        write_atomically(path, file.encode(_with_row(file.text, rule)))
    return path


def _give_own_id(rule: Rule, text: str, path: str) -> None:
    """A second lesson for one trigger would derive the same id as the first."""
    existing = [found for found in tsv.parse(text, path) if not isinstance(found, Problem)]
    for found in existing:
        if {**found.rule.cells(), "id": ""} == {**rule.cells(), "id": ""}:
            raise RecallError(f"this rule is already in {path}:{found.line}, as {found.rule.id}; nothing was added")
    taken, base = {found.rule.id for found in existing}, rule.id
    rule.id = next(id for id in chain([base], (f"{base}-{number}" for number in count(2))) if id not in taken)


def _with_row(text: str, rule: Rule) -> str:
    delimiter = delimiter_of(text)
    lines = text.removesuffix("\n").split("\n") if text else []
    cells = rule.cells()
    columns = list(COLUMNS)
    headers = [row for row in split_rows(text, delimiter) if tsv.header_of(row)]
    if headers:
        columns = tsv.header_of(headers[-1])
        if tsv.is_in_default_order(columns):
            added = list(COLUMNS[len(columns) :])
        else:
            added = [name for name in COLUMNS if name not in columns and cells[name] not in ("", NOTE)]
        if added:
            number = headers[-1].line - 1
            lines[number] = delimiter.join([lines[number].rstrip(delimiter + " "), *added])
            columns += added
    return "\n".join([*lines, join_cells([cells.get(name, "") for name in columns], delimiter), ""])
