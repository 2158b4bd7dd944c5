"""YAML that people and agents write. Every value stays text, and each knows its line."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import yaml

from recall.problems import RecallError
from recall.project.files import without_fences, without_paste_marks

_MOST_VALUES = 300_000


class NodeError(RecallError):
    def __init__(self, node: yaml.Node, reason: str) -> None:
        super().__init__(f"{line_of(node)}: {reason}")
        self.reason = reason


def compose(text: str) -> yaml.Node | None:
    try:
        document: yaml.Node | None = yaml.compose(without_fences(without_paste_marks(text)), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        remedy = "indent with spaces, not tabs" if "'\\t'" in str(error.problem) else "check the quotes and indentation"
        place = yaml.ScalarNode("", "", error.problem_mark)
        raise NodeError(place, f"it is not valid YAML ({error.problem}); {remedy}") from error
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise RecallError("it holds control characters or is nested too deeply; remove them") from error
    return document


def plain_value(document: yaml.Node) -> Any:
    """Lists, dicts and text. Aliases can repeat a node without bound, so the values are counted."""
    counter = count()

    def value_of(node: yaml.Node, depth: int) -> Any:
        if next(counter) > _MOST_VALUES or depth > 50:
            raise NodeError(node, "this holds too many values, or is nested too deeply; shorten it")
        if not isinstance(node, yaml.MappingNode):
            return node.value if isinstance(node.value, str) else [value_of(item, depth + 1) for item in node.value]
        fields = {}
        for key, value in node.value:
            if (name := str(value_of(key, depth + 1))) in fields:
                raise NodeError(key, f"`{name}` appears twice; start a new entry with `- `, or join the two")
            fields[name] = value_of(value, depth + 1)
        return fields

    return value_of(document, 0)


def node_at(node: yaml.Node, place: Sequence[str | int]) -> yaml.Node:
    """The nearest node to a place in its plain value. A lone value stands for a list of one."""
    for step in place:
        if isinstance(node, yaml.MappingNode):
            node = next((value for key, value in node.value if str(key.value).strip().lower() == step), node)
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
    return node


def line_of(node: yaml.Node) -> int:
    return node.start_mark.line + 1 if node.start_mark else 1
