"""Reads a fixture: YAML that lists calls on which a rule must fire, and calls on which it must not."""

import os
from typing import NamedTuple

import yaml

from recall.matching.rule import NOTE, PAUSE
from recall.problems import RecallError, did_you_mean
from recall.project.files import MEGABYTE, read_text, without_paste_marks
from recall.rules.steps import KINDS, payload_fields

MAX_CALLS = 10_000
_DETAILS = {"content": ("file", "old"), "error": ("command",), "output": ("command",)}


class Case(NamedTuple):
    line: int
    call: str
    """As a report shows it."""
    payload: dict[str, object]
    rule: str
    """An id or a pattern. Empty stands for any rule."""
    fires: bool
    mode: str


class Fixture(NamedTuple):
    rule_file: str
    """The TSV to test alone, if the fixture names one."""
    cases: list[Case]


class _NodeError(RecallError):
    def __init__(self, node: yaml.Node, reason: str) -> None:
        super().__init__(f"{node.start_mark.line + 1}: {reason}")


def read_fixture(path: str, shown: str, boundary: str = "") -> Fixture:
    try:
        document = yaml.compose(without_paste_marks(read_text(path, MEGABYTE, boundary).text), yaml.BaseLoader)
        fixture = _fixture(document, os.path.dirname(path)) if document else Fixture("", [])
    except _NodeError as error:
        raise RecallError(f"{shown}:{error}") from error
    except RecallError as error:
        raise RecallError(f"{shown}: {error}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        remedy = "indent with spaces, not tabs" if "'\\t'" in str(error.problem) else "check the quotes and indentation"
        raise RecallError(f"{shown}:{line}: it is not valid YAML ({error.problem}); {remedy}") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise RecallError(f"{shown}: it holds control characters or is nested too deeply; remove them") from error
    if not fixture.cases:
        raise RecallError(f"{shown}: it lists no call; add some under `fires` or `silent`")
    return fixture


def _fixture(document: yaml.Node, folder: str) -> Fixture:
    fields = {"cases": document} if isinstance(document, yaml.SequenceNode) else _fields(document, ("index", "cases"))
    cases: list[Case] = []
    for group in _listed(fields.get("cases")):
        cases += _cases(group)
        if len(cases) > MAX_CALLS:
            raise _NodeError(group, f"a fixture is limited to {MAX_CALLS} calls; split it")
    return Fixture(os.path.join(folder, _text(fields["index"])) if "index" in fields else "", cases)


def _cases(group: yaml.Node) -> list[Case]:
    fields = _fields(group, ("rule", "mode", "fires", "silent"))
    rule, mode = (_text(fields[name]).strip() if name in fields else "" for name in ("rule", "mode"))
    if mode.lower() not in ("", NOTE, PAUSE):
        raise _NodeError(fields["mode"], f"unknown mode {mode[:40]!r}; {did_you_mean(mode, [NOTE, PAUSE])}")
    calls = [(node, name == "fires") for name in ("fires", "silent") for node in _listed(fields.get(name))]
    if not calls:
        raise _NodeError(group, "this entry tests nothing; list calls under `fires` or `silent`")
    return [Case(node.start_mark.line + 1, *_call(node), rule, fires, mode.lower()) for node, fires in calls]


def _call(node: yaml.Node) -> tuple[str, dict[str, object]]:
    if isinstance(node, yaml.ScalarNode):
        return _text(node), payload_fields("command", _text(node))
    fields = {name: _text(value) for name, value in _fields(node, (*KINDS, "file", "old")).items()}
    kind = next((kind for kind in reversed(KINDS) if kind in fields), "")
    if not kind or set(fields) - {kind, *_DETAILS.get(kind, ())}:
        raise _NodeError(node, f"a call is one of {', '.join(KINDS)}; only `content` takes `file` and `old`")
    text = fields.pop(kind)
    return f"{kind}: {text}", payload_fields(kind, text, **fields)


def _fields(node: yaml.Node, known: tuple[str, ...]) -> dict[str, yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        raise _NodeError(node, f"expected `name: value` here, with names among {', '.join(known)}")
    fields = {}
    for key, value in node.value:
        name = _text(key).strip().lower()
        if name not in known:
            remedy = "put a command that holds `: ` in quotes" if " " in name else did_you_mean(name, list(known))
            raise _NodeError(key, f"unknown field {name[:40]!r}; {remedy}")
        if name in fields:
            raise _NodeError(key, f"`{name}` appears twice; start a new entry with `- `, or join the two")
        fields[name] = value
    return fields


def _listed(node: yaml.Node | None) -> list[yaml.Node]:
    if node is None or node.value == "":
        return []
    return list(node.value) if isinstance(node, yaml.SequenceNode) else [node]


def _text(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode) or not node.value:
        raise _NodeError(node, "expected text here; put it in quotes if it starts with [, {, # or !")
    return str(node.value)
