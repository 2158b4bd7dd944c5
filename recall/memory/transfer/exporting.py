"""The store as JSON Lines. The lines are ASCII, so that no shell's encoding can spoil them."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence

from recall.memory.card import KNOWLEDGE
from recall.memory.handle import Memory
from recall.memory.store.selection import EVERYTHING
from recall.memory.transfer.records import defined_categories, record_lines
from recall.memory.transfer.sqlite_files import is_sqlite, replacing
from recall.problems import RecallError
from recall.text.json_data import JsonObject


def export_lines(memory: Memory, project: str | None = None, everything: bool = False) -> Iterator[str]:
    """Each memory of every project, or of one, in the order of saving. The first also carries the custom categories.

    With `everything`, the pieces of ingested files and the notebook's records too.
    """
    keys = memory.scope(project).projects if project else None
    keys = keys and keys[:-1]  # Without the global cards, which a scope adds.
    yield from map(json.dumps, _memories(memory, keys, everything))
    if everything:
        yield from map(json.dumps, record_lines(memory, keys))


def export_to(memory: Memory, path: str, lines: Iterable[str]) -> int:
    """Write an owner-only file, whole or not at all, and return the number of lines."""
    if os.path.realpath(path) == os.path.realpath(memory.location.own_file) or is_sqlite(path):
        raise RecallError(f"{path} is a database; export to another file, such as memories.jsonl")
    count = 0
    with replacing(path) as draft, open(draft, "w", encoding="ascii", newline="\n") as file:
        for line in lines:
            file.write(line + "\n")
            count += 1
    return count


def _memories(memory: Memory, keys: Sequence[str] | None, everything: bool) -> Iterator[JsonObject]:
    selection = EVERYTHING._replace(projects=keys)
    used = memory.store.counts_by("category", selection)
    if keys and not used:
        raise RecallError("that project has no memories; check its name, or leave it out to export all")
    definitions = [data for data in defined_categories(memory.store) if not keys or data["name"] in used]
    for card in memory.store.each_card(selection):
        # A piece that came from another tool has no file to be ingested from again.
        if everything or card.tier != KNOWLEDGE or not card.source_hash:
            yield card.to_json() | ({"categories": definitions} if definitions else {})
            definitions = []
