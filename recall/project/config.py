"""`config.yaml`: both homes' settings merged, and a list in one of them edited in place.

Lists add up, a switch is off if either home says so, and otherwise the project wins.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import yaml

from recall.problems import Problem, RecallError, did_you_mean
from recall.project import Home, Project
from recall.project.files import MEGABYTE, TextFile, read_text, shown_path, without_paste_marks, write_atomically
from recall.project.git import run_git

if TYPE_CHECKING:
    from yaml import Node


_SWITCH_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Config(NamedTuple):
    enabled: bool = True
    pause: bool = True
    mute: tuple[str, ...] = ()
    wrappers: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    recent_mistakes: int = 10
    derive: bool = True
    auto_memory: bool = True
    logs: tuple[str, ...] = ()
    memories: tuple[str, ...] = ()
    instructions: tuple[str, ...] = ()
    skip_sources: tuple[str, ...] = ()
    learn: bool = True
    project: str = ""
    context_budget: int = 4000
    pin_length: int = 500
    pin_every: int = 6
    cards_per_prompt: int = 3
    card_length: int = 10_000
    warm_after_days: int = 7
    cold_after_days: int = 30
    related_similarity: float = 0.75
    duplicate_similarity: float = 0.90
    model: str = "Xenova/all-MiniLM-L6-v2"
    local_stores: tuple[str, ...] = ()
    store_url: str = ""
    author: str = ""
    trusted_projects: tuple[str, ...] = ()


# A cloned repository must not choose where memories go, what is downloaded, or whose name they bear.
USER_ONLY = ("model", "local_stores", "trusted_projects", "store_url", "author")


def load_config(project: Project, *, user_only: bool = False) -> tuple[Config, list[Problem]]:
    config, problems = _as_written(project, user_only)
    return config._replace(project="") if _needs_consent(project, config) else config, problems


def key_awaiting_consent(project: Project) -> str:
    """The `project:` that came with the repository and is not in force, or ""."""
    config = _as_written(project, user_only=False)[0]
    return config.project if _needs_consent(project, config) else ""


def consent_to_key(project: Project, key: str) -> bool:
    """Returns False if it had been given."""
    return add_to_list(project.user_home, "trusted_projects", _consent(project, key))


def _consent(project: Project, key: str) -> str:
    return f"{os.path.realpath(project.main_checkout)}={key}"


def _needs_consent(project: Project, config: Config) -> bool:
    """A key opens that project's memories. Only a file that git knows to be untracked is surely the user's own."""
    if not config.project or _consent(project, config.project) in config.trusted_projects:
        return False
    folder, name = os.path.split(os.path.realpath(project.homes[0].config_file))
    return run_git(folder, "ls-files", "--", f":(icase,literal){name}") != ""


def _as_written(project: Project, user_only: bool) -> tuple[Config, list[Problem]]:
    merged: dict[str, Any] = Config()._asdict()
    problems = []
    for home in [project.user_home] if user_only else reversed(project.homes):
        file = shown_path(home.config_file, project.root)
        try:
            entries = _entries(home)
        except _ConfigError as error:
            problems.append(Problem(file, error.line, f"{error}. None of this file applies"))
            continue
        for key, value in entries:
            try:
                name = _setting_name(key)
                _check_home(name, home is project.user_home)
                merged[name] = _merge(name, merged[name], value)
            except RecallError as error:
                problems.append(Problem(file, key.start_mark.line + 1, str(error)))
    return Config(**merged), problems


class _ConfigError(RecallError):
    def __init__(self, reason: str, line: int = 0) -> None:
        super().__init__(reason)
        self.line = line


def _entries(home: Home) -> "list[tuple[Node, Node]]":
    """YAML's own nodes, which know their lines and leave an id such as `0123e4` as text."""
    if not os.path.lexists(home.config_file):
        return []
    import yaml

    try:
        text = read_text(home.config_file, MEGABYTE, home.boundary).text
        document = yaml.compose(without_paste_marks(text), yaml.BaseLoader)
    except RecallError as error:
        raise _ConfigError(str(error)) from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 0
        hint = "; indent with spaces, not tabs" if "'\\t'" in str(error.problem) else ""
        raise _ConfigError(f"it is not valid YAML ({error.problem}){hint}", line) from error
    except (yaml.YAMLError, RecursionError) as error:
        raise _ConfigError("it holds control characters or is nested too deeply") from error
    if document is None or document.value == "":
        return []
    if not isinstance(document, yaml.MappingNode):
        raise _ConfigError("it must be lines of `name: value`, with a space after the colon", 1)
    return list(document.value)


def _setting_name(key: "Node") -> str:
    written = key.value if isinstance(key.value, str) else "?"
    name = written.strip().lower().replace("-", "_")
    if name not in Config._fields:
        raise RecallError(f"unknown setting {written[:40]!r}; {did_you_mean(name, list(Config._fields))}")
    return name


def _check_home(name: str, is_user_home: bool) -> None:
    if name in USER_ONLY and not is_user_home:
        raise RecallError(f"{name} is ignored in a project's config; move it to the config.yaml in your user home")
    if name == "project" and is_user_home:
        raise RecallError("project would give every project one name; move it to that project's .recall/config.yaml")


def _merge(name: str, earlier: object, node: "Node") -> object:
    text = node.value.strip() if isinstance(node.value, str) else "?"
    if text in ("", "~", "null"):
        return earlier
    if isinstance(earlier, bool):
        if text.lower() not in _SWITCH_WORDS:
            raise RecallError(f"{name} must be true or false")
        return earlier and _SWITCH_WORDS[text.lower()]
    if isinstance(earlier, tuple):
        return (*earlier, *_words(name, node))
    if isinstance(earlier, str):
        if not isinstance(node.value, str):
            raise RecallError(f"{name} must be one line of text")
        return text
    if isinstance(earlier, float):
        if not re.fullmatch(r"0?\.\d+|[01](\.0*)?", text):
            raise RecallError(f"{name} must be a number from 0 to 1, such as 0.8")
        return float(text)
    if not text.isdecimal() or len(text) > 6:
        raise RecallError(f"{name} must be a whole number from 0 to 999999")
    return int(text)


def _words(name: str, node: "Node") -> list[str]:
    items = node.value.split(",") if isinstance(node.value, str) else [getattr(item, "value", 0) for item in node.value]
    if not all(isinstance(item, str) for item in items):
        raise RecallError(f"{name} must be a list of words, such as [one, two]")
    return [word for item in items if (word := str(item).strip())]


def add_to_list(home: Home, name: str, value: str) -> bool:
    """Returns False if the value was there already."""
    return _edit(home, name, value, _with_value, wanted=True)


def remove_from_list(home: Home, name: str, value: str) -> bool:
    """Returns False if the value was not there."""
    return os.path.lexists(home.config_file) and _edit(home, name, value, _without_value, wanted=False)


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
        document = yaml.compose(re.sub("[\xa0\u202f]", " ", text), yaml.BaseLoader)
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
