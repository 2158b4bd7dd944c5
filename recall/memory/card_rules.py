"""The source of rules that reads what `triggers.publish` wrote. It never opens the database."""

import json
import os
from collections.abc import Iterator
from typing import Any

from recall.matching import index_file
from recall.matching.rule import card_source
from recall.matching.trigger import Trigger
from recall.memory.identity import project_keys
from recall.memory.location import locate
from recall.memory.provenance import has_changed
from recall.problems import Problem, RecallError
from recall.project.config import Config
from recall.project.homes import Project
from recall.sources import PlacedRule, Watched
from recall.sources.rules import make_rule

_Entry = dict[str, Any]


def read_rules(project: Project, config: Config) -> Iterator[PlacedRule | Problem | Watched]:
    path = "the memory store"
    try:
        path = locate(project, config).triggers_file
        yield from _rules(project, _entries(path, (*project_keys(project, config.project), "")))
    except RecallError as error:
        yield Problem(path, 0, str(error))
    except (OSError, LookupError, TypeError, ValueError):
        yield Problem(path, 0, "it cannot be read, so no memory fires; delete it and run `recall memory list`")


def _entries(path: str, keys: tuple[str, ...]) -> list[_Entry]:
    if not os.path.exists(path):
        return []
    with open(path, "rb") as file:
        entries = json.load(file)["cards"]
    return [entry for entry in entries if entry["project"] in keys and set(keys).isdisjoint(entry["outdated_in"])]


def _rules(project: Project, entries: list[_Entry]) -> Iterator[PlacedRule | Watched]:
    # Where two cards may contradict each other, the newer speaks for the triggers that they share.
    taken = {(id, *trigger) for entry in entries for id in entry["conflicts_with"] for trigger in entry["triggers"]}
    for entry in entries:
        if entry["source_hash"]:
            file = os.path.join(project.root, entry["source_path"])
            state = index_file.describe(file)
            is_stale = has_changed(project.root, entry["source_path"], entry["source_hash"])
            yield Watched(file, state, at_every_call=not is_stale)
            if is_stale:
                continue
        for trigger in entry["triggers"]:
            if (entry["id"], *trigger) not in taken:
                yield _rule(entry, Trigger(*trigger))


def _rule(entry: _Entry, trigger: Trigger) -> PlacedRule:
    source = card_source(entry["id"])
    kind = "hypothesis" if entry["status"] == "hypothesis" else entry["category"]
    cells = {**trigger._asdict(), "kind": kind, "source": source, "id": entry["id"]}
    return PlacedRule(make_rule({**cells, "rule": entry["content"]}, derived=True), source, 0)
