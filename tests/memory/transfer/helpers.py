import json
from contextlib import contextmanager
from pathlib import Path

import pytest

from recall.memory import open_memory
from recall.memory.store.selection import EVERYTHING
from recall.memory.transfer.importing import import_sources
from recall.memory.transfer.sources import sources_at
from recall.project.layout import Project
from tests.world import write


def imported(memory, path, **options):
    return import_sources(memory, sources_at(str(path)), **options)


def import_lines(memory, *lines, **options):
    text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
    return imported(memory, write(Path("lines.jsonl"), text), **options)


def by_content(memory):
    return {card.content: card for card in memory.store.cards(EVERYTHING)}


def lines_of(problems):
    return {problem.line: problem.reason for problem in problems}


@contextmanager
def fresh_home(world):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RECALL_HOME", str(world.folder / "other home"))
        patch.delenv("RECALL_STORE_URL", raising=False)
        with open_memory(Project(str(world.project))) as memory:
            yield memory
