"""Reads what an agent sends to `recall propose`. Each refusal starts with the field at fault."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import yaml

from recall.model.rule import COLUMNS
from recall.problems import RecallError
from recall.rules.fixtures import NodeError, compose, fields_of, listed, plain_value, steps_in, text_in
from recall.rules.steps import Step
from recall.text.secrets import find_secret

MAX_DRAFTS, MAX_ROWS, MAX_CALLS = 500, 20, 50
FIRES, SILENT = "fires", "silent"
_FIELDS = ("statement", "rule", "rows", FIRES, SILENT, "skip")
_JOINED_BY = {"on": ",", "paths": ",", "unless": "|", "only_if": " and "}
_NEEDED = {
    "rows": "at least one row, such as {pattern: npm install, on: command}",
    FIRES: "at least one call that breaks the rule",
    SILENT: "at least one call that is nearly the same and keeps the rule",
}


class Draft(NamedTuple):
    statement: str
    rows: list[dict[str, str]]
    calls: dict[str, list[Any]]
    """Under FIRES and SILENT, as a fixture has them."""
    skip: str = ""
    """Why the statement can have no rule."""


def nodes_in(sent: object) -> tuple[list[yaml.Node], bool]:
    """One node for each draft of a text in JSON or YAML, or of a value that was JSON, and whether it is a list."""
    try:
        document = _parsed(sent) if isinstance(sent, str) else _node_of(sent)
    except NodeError as error:
        raise RecallError(f"line {error}") from error
    except RecursionError as error:
        raise RecallError("it is nested too deeply; send a draft, or a plain list of drafts") from error
    if isinstance(document, yaml.MappingNode) and [key.value for key, _ in document.value] in (["drafts"], ["draft"]):
        document = document.value[0][1]
    nodes = listed(document)
    if not 0 < len(nodes) <= MAX_DRAFTS:
        raise RecallError(f"send from 1 to {MAX_DRAFTS} drafts; `recall adopt --guide` shows their form")
    return nodes, isinstance(document, yaml.SequenceNode)


def read_draft(node: yaml.Node) -> Draft:
    with at("draft"):
        fields = _given(fields_of(node, _FIELDS))
    for name, value in fields.items():
        with at(name):
            if kind := next(filter(None, map(find_secret, _texts(plain_value(value)))), ""):
                raise RecallError(f"it holds what looks like {kind}; write a placeholder such as <token>")
    statement, rule, skip = (_text(fields, name) for name in ("statement", "rule", "skip"))
    if skip:
        if not statement:
            raise RecallError("statement: `skip` needs the id of a statement, from `recall adopt --json`")
        if "rows" in fields:
            raise RecallError("skip: a draft has `rows` or `skip`, not both")
        return Draft(statement, [], {}, skip)
    lists = {name: listed(fields.get(name)) for name in _NEEDED}
    for name, items in lists.items():
        if not items:
            raise RecallError(f"{name}: give {_NEEDED[name]}")
        if len(items) > (limit := MAX_ROWS if name == "rows" else MAX_CALLS):
            raise RecallError(f"{name}: a draft is limited to {limit}; drop some")
    rows = [{"rule": rule} | _cells(row, f"rows[{number}]") for number, row in enumerate(lists.pop("rows"))]
    if not all(row["rule"] for row in rows):
        raise RecallError("rule: give the lesson that the model is to read: what to do, and why")
    return Draft(statement, rows, {name: list(map(plain_value, items)) for name, items in lists.items()})


def steps_of(call: Any) -> list[Step]:
    return steps_in(_node_of(call))


def call_as_text(call: Any) -> str:
    if isinstance(call, list):
        return " → ".join(map(call_as_text, call))
    if isinstance(call, dict):
        return ", ".join(f"{name}: {call_as_text(value)}" for name, value in call.items())
    return str(call)


@contextmanager
def at(field: str) -> Iterator[None]:
    """Names the field in a refusal."""
    try:
        yield
    except RecallError as error:
        raise RecallError(f"{field}: {error.reason if isinstance(error, NodeError) else error}") from error
    except RecursionError as error:
        raise RecallError(f"{field}: it is nested too deeply; flatten it") from error


def _parsed(text: str) -> yaml.Node | None:
    """JSON is tried first, since YAML refuses its tabs and misreads its surrogate pairs."""
    if fenced := re.fullmatch(r"\s*```\w*(\n.*)```\s*", text, re.S):
        text = fenced[1]
    try:
        return _node_of(json.loads(text))
    except ValueError:
        return compose(text)


def _node_of(value: object) -> yaml.Node:
    node: yaml.Node = yaml.representer.SafeRepresenter(sort_keys=False).represent_data(value)
    return node


def _given(fields: dict[str, yaml.Node]) -> dict[str, yaml.Node]:
    """Models write null for what they leave out. A pattern can be that very word."""
    absent: tuple[object, ...] = ("", [], "null", "~")
    return {name: node for name, node in fields.items() if node.value not in absent or _is_a_word(name, node)}


def _is_a_word(name: str, node: yaml.Node) -> bool:
    return name == "pattern" and bool(node.value) and not node.tag.endswith(":null")


def _text(fields: dict[str, yaml.Node], name: str) -> str:
    with at(name):
        return text_in(fields[name]).strip() if name in fields else ""


def _cells(row: yaml.Node, field: str) -> dict[str, str]:
    with at(field):
        nodes = _given(fields_of(row, COLUMNS))
    cells = {}
    for name, node in nodes.items():
        with at(f"{field}.{name}"):
            cells[name] = _JOINED_BY[name].join(map(text_in, listed(node))) if name in _JOINED_BY else text_in(node)
    return cells


def _texts(value: Any) -> Iterator[str]:
    """A name goes with its value, as `password` tells what follows it."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from [item, f"{name}: {item}"] if isinstance(item, str) else [name, *_texts(item)]
    elif isinstance(value, list):
        yield from (text for item in value for text in _texts(item))
    else:
        yield value
