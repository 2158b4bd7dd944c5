"""A long backtest in two processes, each with half of the sessions. The result is that of one."""

import gc
import multiprocessing
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection

from recall.hosts.transcripts import Reader
from recall.hosts.transcripts.finding import sessions_among
from recall.matching.rule import Rule
from recall.measuring.backtest import Backtest, Tally
from recall.project import Project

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
    processes = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
    ours, theirs = processes.Pipe(duplex=False)
    helper = processes.Process(target=_help, args=(theirs, ours, tally, later), daemon=True)
    with ours, suppress(EOFError):
        with theirs:
            helper.start()
        tally.play(reader.read(earlier, lambda length: advance(2 * length)))
        later_tally, later_reader = ours.recv()
        if not reader.has_steps_of(later_reader):
            tally.merge(later_tally)
            reader.unreadable += later_reader.unreadable
            return tally.result()
    # The helper failed, or counted steps that a forked session had copied from the earlier half.
    return tally.play(reader.read(later)).result()


def _help(connection: Connection, other_end: Connection, tally: Tally, paths: list[str]) -> None:
    other_end.close()  # Else the answer would wait for ever if the first process had been killed.
    gc.set_threshold(100_000)
    reader = Reader(with_turns=True)
    with suppress(BaseException):  # The first process then meets the same fault, and reports it.
        connection.send((tally.play(reader.read(paths)), reader))
