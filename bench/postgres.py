"""A team's store beside SQLite, with the same cards in the same run. The server is local, and syncs its commits."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from statistics import median
from unittest.mock import patch

from bench.report import Figure
from bench.store_speed import fill
from bench.stores import made_up_notes, scratch_memory
from recall.memory import open_memory, save, search
from recall.memory.handle import Memory
from recall.memory.retrieval.query import search_terms
from recall.memory.transfer.migration import migrate
from tests.postgres_server import installs, running

CARDS = 10_000
CALLS = 40


def figures() -> Iterator[Figure]:
    if not installs():
        print("Skipped: PostgreSQL; install it, or name its bin folder in RECALL_POSTGRES_BIN.")
        return
    notes = made_up_notes(seed=4)
    texts = list(islice(notes, CARDS))
    common = [word for word, _ in Counter(term for text in texts for term in search_terms(text)).most_common(CALLS)]
    with running(durable=True) as server, server.database() as url, scratch_memory(with_model=False) as own:
        fill(own, texts)
        with patch.dict(os.environ, RECALL_STORE_URL=url), open_memory(own.project) as team:
            there = _seconds(partial(migrate, team, to_server=True))
            back = _migration_to_an_empty_file(url)
            yield _ratio("`store migrate`", there, back, 5)
            yield _compared("a common word", [partial(search, query=word) for word in common], team, own)
            saves = [partial(save, given={"content": text}) for text in islice(notes, CALLS)]
            yield _compared("a save", saves, team, own)


def _migration_to_an_empty_file(url: str) -> float:
    with scratch_memory(with_model=False) as empty, patch.dict(os.environ, RECALL_STORE_URL=url):  # noqa: SIM117
        with open_memory(empty.project) as team:
            team.team_store().refresh()  # The local copy is no part of SQLite's cost.
            return _seconds(partial(migrate, team, to_server=False))


def _compared(name: str, calls: Sequence[Callable[[Memory], object]], team: Memory, own: Memory) -> Figure:
    pairs = [(_seconds(partial(call, team)), _seconds(partial(call, own))) for call in calls]
    on_server, in_file = map(median, zip(*pairs, strict=True))
    return _ratio(name, on_server, in_file, 3)


def _ratio(name: str, on_server: float, in_file: float, limit: float) -> Figure:
    detail = f"{on_server * 1e3:.1f} ms over {in_file * 1e3:.1f} ms"
    return Figure(f"PostgreSQL, {CARDS:,} cards: {name}", on_server / in_file, "x", limit, detail=detail)


def _seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start
