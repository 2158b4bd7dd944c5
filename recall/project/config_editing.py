"""Edits a list in `config.yaml` in place, keeping the user's comments and layout.

ruamel.yaml cannot do this job: it drops comments inside a list, and rewrites an id such as `0123e4` as a number.
"""

import json
import os
import re
from collections.abc import Callable, Iterator

import yaml

from recall.problems import RecallError
from recall.project.config import consent_entry
from recall.project.files import MEGABYTE, TextFile, read_text, without_fences, write_atomically
from recall.project.layout import Home, Project


def add_to_list(home: Home, name: str, value: str) -> bool:
    """Returns False if the value was there already."""
    return _edit(home, name, value, _with_value, wanted=True)


def remove_from_list(home: Home, name: str, value: str) -> bool:
    """Returns False if the value was not there."""
    return os.path.lexists(home.config_file) and _edit(home, name, value, _without_value, wanted=False)


def consent_to_key(project: Project, key: str) -> bool:
    """Let a committed `project:` open that project's memories. Returns False if consent had been given."""
    return add_to_list(project.user_home, "trusted_projects", consent_entry(project, key))


def _edit(home: Home, name: str, value: str, change: Callable[[str, str, str], str], wanted: bool) -> bool:
    path = home.config_file
    with home.state.editing_lock():
        try:
            file = read_text(path, MEGABYTE, home.boundary) if os.path.lexists(path) else TextFile("")
            before = _values(file.text, name)
        except RecallError as error:
            raise RecallError(f"{path}: {error}") from error
        if (value in before) == wanted:
            return False
        text = change(file.text, name, value)
        if not _holds(text, name, [*before, value] if wanted else [other for other in before if other != value]):
            raise RecallError(f"{path} is laid out in a way that recall cannot edit; change `{name}:` by hand")
        write_atomically(path, file.encode(text), boundary=home.boundary)
    return True


def _with_value(text: str, name: str, value: str) -> str:
    lists, item = list(_lists(text, name)), _as_yaml(value)
    if not lists:
        ended = text if text[-1:] in ("", "\n") else text + "\n"
        return f"{ended}{name}: [{item}]\n"
    node = lists[-1]
    if isinstance(node, yaml.ScalarNode) or not node.value:
        return _rewritten(text, node, [*_items(node), value])
    last = node.value[-1]
    if not _is_block(node):
        return f"{text[: last.end_mark.index]}, {item}{text[last.end_mark.index :]}"
    end = _line_end(text, last.end_mark.index)
    return f"{text[:end]}\n{' ' * node.start_mark.column}- {item}{text[end:]}"


def _without_value(text: str, name: str, value: str) -> str:
    for node in reversed(list(_lists(text, name))):
        if isinstance(node, yaml.SequenceNode):
            for item in reversed([item for item in node.value if item.value.strip() == value]):
                text = _without_item(text, item, _is_block(node))
        elif value in _items(node):
            text = _rewritten(text, node, [other for other in _items(node) if other != value])
    return text


def _without_item(text: str, item: yaml.Node, is_block: bool) -> str:
    """On a line of its own, an item takes its comment with it."""
    before, after = text[: item.start_mark.index], text[item.end_mark.index :]
    if is_block:
        return before[: before.rfind("\n") + 1] + after.partition("\n")[2]
    if comma := re.match(r" *, *", after):
        return before + after[comma.end() :]
    return before.rstrip(" ").removesuffix(",") + after


def _rewritten(text: str, node: yaml.Node, values: list[str]) -> str:
    before, after = text[: node.start_mark.index], text[node.end_mark.index :]
    space = " " if before.endswith(":") else ""
    return f"{before}{space}[{', '.join(map(_as_yaml, values))}]{after}"


def _holds(text: str, name: str, values: list[str]) -> bool:
    try:
        return _values(text, name) == values
    except RecallError:
        return False


def _values(text: str, name: str) -> list[str]:
    return [value for node in _lists(text, name) for value in _items(node)]


def _lists(text: str, name: str) -> Iterator[yaml.Node]:
    """A setting may be given more than once, and its lists add up."""
    try:
        document = yaml.compose(without_fences(re.sub("[\xa0\u202f]", " ", text)), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise RecallError("it is not valid YAML, so it was not changed; `recall build` names the line") from error
    if document is None or document.value == "":
        return
    if not isinstance(document, yaml.MappingNode):
        raise RecallError("it must be lines of `name: value`; correct it first")
    for key, node in document.value:
        if isinstance(key.value, str) and key.value.strip().lower().replace("-", "_") == name:
            yield node


def _items(node: yaml.Node) -> list[str]:
    if isinstance(node, yaml.ScalarNode):
        return [word.strip() for word in node.value.split(",") if word.strip() not in ("", "~", "null")]
    if not all(isinstance(item, yaml.ScalarNode) for item in node.value):
        raise RecallError("a setting that should be a list of words is not; `recall build` names the line")
    return [item.value.strip() for item in node.value]


def _is_block(node: yaml.Node) -> bool:
    return isinstance(node, yaml.SequenceNode) and not node.flow_style


def _as_yaml(value: str) -> str:
    return value if re.fullmatch(r"\w[\w./-]*", value) else json.dumps(value, ensure_ascii=False)


def _line_end(text: str, position: int) -> int:
    return (text + "\n").index("\n", position)
