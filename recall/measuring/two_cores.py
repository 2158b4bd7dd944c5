"""A long backtest in two processes, each with half of the sessions. The result is that of one."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor

from recall.hosts.transcripts.finding import sessions_among
from recall.hosts.transcripts.reader import Reader
from recall.measuring.backtest import Backtest, Tally
from recall.model.rule import Rule
from recall.project.layout import Project

WORTH_A_PROCESS = 10_000_000
"""In bytes of transcripts."""


def backtest_files(
    project: Project,
    rules: Sequence[Rule],
    examples: int,
    reader: Reader,
    paths: list[str],
    advance: Callable[[int], object],
) -> Backtest:
    tally, total = Tally(project, rules, examples), reader.unread_bytes(paths)
    if total < WORTH_A_PROCESS or (os.cpu_count() or 1) < 2:
        return tally.play(reader.read(paths, advance)).result()
    earlier, later, size = list[str](), list[str](), 0
    for session in sessions_among(paths):
        (earlier if size < total / 2 else later).extend(session)
        size += reader.unread_bytes(session)
    # A fork need not load recall again. On macOS, the system's libraries make it unsafe.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(1, context, _end_with_the_parent) as pool:
        helper = pool.submit(_play, Tally(project, rules, examples), later)
        tally.play(reader.read(earlier, lambda length: advance(2 * length)))
        if not helper.exception() and not reader.has_steps_of(helper.result()[1]):
            later_tally, later_reader = helper.result()
            tally.merge(later_tally)
            reader.unreadable += later_reader.unreadable
            return tally.result()
    # The helper failed, or counted steps that a forked session had copied from the earlier half.
    return tally.play(reader.read(later)).result()


def _play(tally: Tally, paths: list[str]) -> tuple[Tally, Reader]:
    reader = Reader(with_turns=True)
    return tally.play(reader.read(paths)), reader


def _end_with_the_parent() -> None:
    """A pool's worker would otherwise wait for ever if the first process were killed."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
