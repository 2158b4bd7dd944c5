"""Reads a fixture: YAML that lists calls on which a rule must fire, and calls on which it must not."""

import os
from typing import Any, NamedTuple

import yaml

from recall.model.rule import Mode
from recall.problems import RecallError, did_you_mean
from recall.project.files import MEGABYTE, read_text, without_fences, without_paste_marks
from recall.rules.steps import KINDS, Step

MAX_CALLS = 10_000
MAX_STEPS = 200
_DETAILS = {"content": ("file", "old"), "error": ("command",), "output": ("command",)}
_CIRCUMSTANCES = ("branch", "cwd", "subagent", "failed", "new", "args")
_SWITCHES = {"true": True, "yes": True, "false": False, "no": False}


class Case(NamedTuple):
    line: int
    call: str
    """As a report shows it."""
    steps: list[Step]
    """One session, graded on its last step."""
    rule: str
    """An id or a pattern. Empty stands for any rule."""
    fires: bool
    mode: str


class Fixture(NamedTuple):
    rule_file: str
    """The TSV to test alone, if the fixture names one."""
    cases: list[Case]


class NodeError(RecallError):
    def __init__(self, node: yaml.Node, reason: str) -> None:
        super().__init__(f"{node.start_mark.line + 1 if node.start_mark else 1}: {reason}")
        self.reason = reason


def read_fixture(path: str, shown: str, boundary: str = "") -> Fixture:
    try:
        document = compose(read_text(path, MEGABYTE, boundary).text)
        fixture = _fixture(document, os.path.dirname(path)) if document else Fixture("", [])
    except NodeError as error:
        raise RecallError(f"{shown}:{error}") from error
    except RecallError as error:
        raise RecallError(f"{shown}: {error}") from error
    if not fixture.cases:
        raise RecallError(f"{shown}: it lists no call; add some under `fires` or `silent`")
    return fixture


def compose(text: str) -> yaml.Node | None:
    """YAML's own nodes, which know their lines and keep every value as text."""
    try:
        document: yaml.Node | None = yaml.compose(without_fences(without_paste_marks(text)), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        remedy = "indent with spaces, not tabs" if "'\\t'" in str(error.problem) else "check the quotes and indentation"
        place = yaml.ScalarNode("", "", error.problem_mark)
        raise NodeError(place, f"it is not valid YAML ({error.problem}); {remedy}") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise RecallError("it holds control characters or is nested too deeply; remove them") from error
    return document


def parse_step(text: str) -> Step:
    """A step as a person types one: a command, or a line of a fixture such as `path: src/a.ts`."""
    kind, colon, rest = text.partition(":")
    if colon and kind in KINDS and rest[:1] in ("", " "):
        return Step(kind, rest.strip())
    is_a_mapping = text.startswith("{") and text[1:].partition(":")[0].strip(' "') in (*KINDS, *_CIRCUMSTANCES)
    try:
        return _step(node) if is_a_mapping and (node := compose(text)) else Step("command", text)
    except NodeError as error:
        raise RecallError(f"the step {text[:60]!r} cannot be read: {error.reason}") from error


def _fixture(document: yaml.Node, folder: str) -> Fixture:
    fields = {"cases": document} if isinstance(document, yaml.SequenceNode) else fields_of(document, ("index", "cases"))
    cases: list[Case] = []
    for group in listed(fields.get("cases")):
        cases += _cases(group)
        if len(cases) > MAX_CALLS:
            raise NodeError(group, f"a fixture is limited to {MAX_CALLS} calls; split it")
    return Fixture(os.path.join(folder, text_in(fields["index"])) if "index" in fields else "", cases)


def _cases(group: yaml.Node) -> list[Case]:
    fields = fields_of(group, ("rule", "mode", "fires", "silent"))
    rule, mode = (text_in(fields[name]).strip() if name in fields else "" for name in ("rule", "mode"))
    if mode.lower() not in ("", Mode.NOTE, Mode.PAUSE):
        raise NodeError(fields["mode"], f"unknown mode {mode[:40]!r}; {did_you_mean(mode, [Mode.NOTE, Mode.PAUSE])}")
    calls = [(node, name == "fires") for name in ("fires", "silent") for node in listed(fields.get(name))]
    if not calls:
        raise NodeError(group, "this entry tests nothing; list calls under `fires` or `silent`")
    return [
        Case(node.start_mark.line + 1, *_shown_with(steps_in(node)), rule, fires, mode.lower()) for node, fires in calls
    ]


def _shown_with(steps: list[Step]) -> tuple[str, list[Step]]:
    return " → ".join(map(str, steps)), steps


def steps_in(call: yaml.Node) -> list[Step]:
    """A call is one step, or a list of steps that are one session."""
    nodes = call.value if isinstance(call, yaml.SequenceNode) else [call]
    if not 0 < len(nodes) <= MAX_STEPS:
        raise NodeError(call, f"a session has from 1 to {MAX_STEPS} steps")
    return list(map(_step, nodes))


def _step(node: yaml.Node) -> Step:
    if isinstance(node, yaml.ScalarNode):
        return Step("command", text_in(node))
    nodes = fields_of(node, (*KINDS, "file", "old", *_CIRCUMSTANCES))
    kind = next((kind for kind in reversed(KINDS) if kind in nodes), "")
    if not kind or set(nodes) - {kind, *_DETAILS.get(kind, ()), *_CIRCUMSTANCES}:
        raise NodeError(node, f"a call is one of {', '.join(KINDS)}; only `content` takes `file` and `old`")
    main = nodes.pop(kind)
    text = "" if kind in ("stop", "compact") and main.value == "" else text_in(main)
    return Step(kind, text, **{name: _detail(name, value) for name, value in nodes.items()})


def _detail(name: str, node: yaml.Node) -> Any:
    if name == "args":
        if not isinstance(node, yaml.MappingNode):
            raise NodeError(node, "`args` must be the call's arguments, such as {sql: DROP TABLE a}")
        return plain_value(node)
    if name in ("failed", "new"):
        if text_in(node).lower() not in _SWITCHES:
            raise NodeError(node, f"`{name}` must be true or false")
        return _SWITCHES[text_in(node).lower()]
    return text_in(node)


def plain_value(node: yaml.Node, room: list[int] | None = None) -> Any:
    """Lists, dicts and text. Aliases can repeat a node without bound, so each one takes from `room`."""
    room = room or [MAX_CALLS]
    room[0] -= 1 if isinstance(node, yaml.ScalarNode) else MAX_CALLS // 500
    if room[0] < 0:
        raise NodeError(node, "this holds too many values; shorten it")
    if isinstance(node, yaml.MappingNode):
        return {text_in(key): plain_value(value, room) for key, value in node.value}
    return [plain_value(item, room) for item in node.value] if isinstance(node, yaml.SequenceNode) else node.value


def fields_of(node: yaml.Node, known: tuple[str, ...]) -> dict[str, yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        raise NodeError(node, f"expected `name: value` here, with names among {', '.join(known)}")
    fields = {}
    for key, value in node.value:
        name = text_in(key).strip().lower()
        if name not in known:
            remedy = "put a command that holds `: ` in quotes" if " " in name else did_you_mean(name, list(known))
            raise NodeError(key, f"unknown field {name[:40]!r}; {remedy}")
        if name in fields:
            raise NodeError(key, f"`{name}` appears twice; start a new entry with `- `, or join the two")
        fields[name] = value
    return fields


def listed(node: yaml.Node | None) -> list[yaml.Node]:
    if node is None or node.value == "":
        return []
    return list(node.value) if isinstance(node, yaml.SequenceNode) else [node]


def text_in(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode) or not node.value:
        raise NodeError(node, "expected text here; put it in quotes if it starts with [, {, # or !")
    return str(node.value)
