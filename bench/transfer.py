"""An import and an export of 100,000 memories, and what the import costs a session that is saving meanwhile."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from bench.report import Figure
from bench.speed import MEASURED
from bench.stores import made_up_notes, scratch_memory
from recall.memory.handle import Memory

LINES = 100_000


def figures() -> Iterator[Figure]:
    with scratch_memory(with_model=False) as memory:
        file = Path(memory.project.root, "notes.jsonl")
        with file.open("w") as lines:
            lines.writelines(json.dumps({"content": note}) + "\n" for note in islice(made_up_notes(1), LINES))
        with _started("import", str(file)) as importing:
            longest_wait = _longest_wait_for_the_lock(memory, importing)
            yield from _costs(f"import of {LINES:,} lines", importing, seconds=60)
        yield Figure("longest wait for the write lock meanwhile", longest_wait, "s", at_most=1)
        with _started("export", str(file)) as exporting:
            yield from _costs(f"export of {LINES:,} cards", exporting, seconds=15)


def _started(*arguments: str) -> subprocess.Popen[str]:
    command = [*MEASURED, sys.executable, "-m", "recall", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def _longest_wait_for_the_lock(memory: Memory, process: subprocess.Popen[str]) -> float:
    longest = 0.0
    while process.poll() is None:
        start = time.perf_counter()
        with memory.writing():
            longest = max(longest, time.perf_counter() - start)
        time.sleep(0.2)
    return longest


def _costs(name: str, process: subprocess.Popen[str], seconds: float) -> Iterator[Figure]:
    output = process.communicate()[0]
    if process.returncode:
        raise RuntimeError(f"the {name} failed: {output}")
    cpu, peak = map(float, output.splitlines()[-1].split())
    yield Figure(f"{name}: CPU", cpu, "s", at_most=seconds)
    yield Figure(f"{name}: peak memory", peak / (1e6 if sys.platform == "darwin" else 1e3), "MB", at_most=100)
