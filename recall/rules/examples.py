"""The fixture that holds the examples of accepted drafts. Whatever else people write in it stays as it is."""

import os
from typing import Any

import yaml

from recall.problems import RecallError
from recall.project.files import MEGABYTE, TextFile, check_write, read_text, write_atomically
from recall.project.layout import Home
from recall.rules.yaml_nodes import compose

_NAME = "adopted.eval.yaml"
_HEADER = "# The examples of accepted drafts. `recall eval` runs them.\n"


def path_in(home: Home) -> str:
    return os.path.join(home.folder, _NAME)


def read_examples(home: Home) -> tuple[TextFile, list[yaml.Node]]:
    """The file and its entries. Raises RecallError if none could be added to it."""
    check_write(path := path_in(home), home.boundary)
    try:
        fixture = read_text(path, MEGABYTE, home.boundary) if os.path.lexists(path) else TextFile(_HEADER)
        node = compose(fixture.text)
        if node and not (isinstance(node, yaml.SequenceNode) and not node.flow_style and node.start_mark.column == 0):
            raise RecallError("examples are added to a list whose entries start their lines with `- `; rename it")
    except RecallError as error:
        raise RecallError(f"{path}: {error}") from error
    return fixture, node.value if node else []


def add_examples(home: Home, entries: list[dict[str, Any]]) -> None:
    with home.state.editing_lock():
        fixture, _ = read_examples(home)
        added = yaml.safe_dump(entries, sort_keys=False, allow_unicode=fixture.encoding == "utf-8", width=1000)
        write_atomically(path_in(home), fixture.encode(f"{fixture.text.rstrip()}\n\n{added}"), boundary=home.boundary)


def drop_examples(home: Home, id: str) -> None:
    """Drops the examples of a removed row, and a file with none left, since either would fail `recall eval`."""
    with home.state.editing_lock():
        try:
            fixture, entries = read_examples(home)
        except RecallError:
            return  # The file is no longer ours to change.
        own = [entry for entry in entries if _rule_of(entry) == id]
        if own and len(own) == len(entries):
            os.unlink(path_in(home))
        elif own:
            gone = {line for entry in own for line in range(entry.start_mark.line, entry.end_mark.line + 1)}
            gone -= {entry.start_mark.line for entry in entries if entry not in own}
            lines = enumerate(fixture.text.split("\n"))
            text = "\n".join(line for number, line in lines if number not in gone or line.startswith("#"))
            write_atomically(path_in(home), fixture.encode(text), boundary=home.boundary)


def _rule_of(entry: yaml.Node) -> object:
    fields = entry.value if isinstance(entry, yaml.MappingNode) else []
    return next((value.value for name, value in fields if name.value == "rule"), None)
