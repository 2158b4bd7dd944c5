"""Search and save in one process as the store grows, and `recall search` beside the last release."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from statistics import median, quantiles
from unittest.mock import patch

from bench.labelled import questions
from bench.release import against_the_release
from bench.report import Figure
from bench.stores import made_up_notes, modes, scratch_memory
from recall.memory import save, search
from recall.memory.card import Card
from recall.memory.handle import Memory
from recall.memory.store.sqlite import SqliteStore

SIZES = {10_000: 1, 100_000: 10}  # And how many times the targets each may take.
SAVES = 40
COMMANDS = 80


def figures() -> Iterator[Figure]:
    texts, known_modes = made_up_notes(seed=4), modes()
    with scratch_memory(with_model=True) as memory:
        for size, allowance in SIZES.items():
            fill(memory, islice(texts, size - memory.store.count(memory.scope())))
            for mode, with_model in known_modes.items():
                with patch.dict(os.environ, {} if with_model else {"HF_HUB_CACHE": memory.project.root}):
                    yield from _figures_in(mode, memory, f"{size:,} cards", allowance, texts)
                    if allowance == 1:
                        searches = [["search", "--json", "--", asked.text] for asked in questions()[:COMMANDS]]
                        yield against_the_release(f"{size:,} cards: {mode} `recall search`", searches, os.environ)


def fill(memory: Memory, texts: Iterable[str]) -> None:
    assert isinstance(memory.store, SqliteStore)
    memory.store.add_all([Card(text, summary=text[:80], project=memory.keys[0]) for text in texts])


def give_random_vectors(memory: Memory) -> None:
    """Embedding 100,000 cards would take minutes, and what a vector holds does not change what a search costs."""
    if not (embedder := memory.embedder()):
        return
    import numpy as np

    from recall.memory.retrieval.vectors import packed

    cards, width = memory.store.unembedded(embedder.name, 2**31), embedder.embed([""]).shape[1]
    rows = np.random.default_rng(4).standard_normal((len(cards), width), np.float32) / np.float32(width**0.5)
    memory.store.put_vectors(embedder.name, ((*card, packed(row)) for card, row in zip(cards, rows, strict=True)))


def _figures_in(mode: str, memory: Memory, size: str, allowance: int, texts: Iterator[str]) -> Iterator[Figure]:
    give_random_vectors(memory)
    if search(memory, "warm up").mode != mode:
        raise RuntimeError(f"search is not in {mode} mode")
    searches = [partial(search, memory, question.text) for question in questions()]
    yield _p95(f"{size}: {mode} search, p95", searches, 30 * allowance)
    saves = [partial(save, memory, {"content": text}) for text in islice(texts, SAVES)]
    yield _p95(f"{size}: {mode} save, p95", saves, 50 * allowance)


def _p95(name: str, calls: Iterable[Callable[[], object]], limit: float) -> Figure:
    times = [_milliseconds(call) for call in calls]
    return Figure(name, quantiles(times, n=20)[-1], "ms", limit, detail=f"median {median(times):.1f} ms")


def _milliseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return (time.perf_counter() - start) * 1e3
