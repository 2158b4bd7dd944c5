"""How long `recall adopt` takes on 200 real instruction files, with nothing cached."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from bench.data import DATA
from bench.report import Figure

_FILES, _RUNS = 200, 3


def figures() -> Iterator[Figure]:
    originals = sorted(path for kind in ("instructions", "rules") for path in (DATA / "lessons" / kind).rglob("*.*"))
    texts = [path.read_bytes() for path in originals if path.is_file()]
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        (project / ".recall").mkdir(parents=True)
        for number, text in zip(range(_FILES), cycle(texts)):
            (project / f"packages/p{number}").mkdir(parents=True)
            (project / f"packages/p{number}/AGENTS.md").write_bytes(text)
        seconds, output = min(_timed(project, "adopt", "--json") for _ in range(_RUNS))
        size = sum(path.stat().st_size for path in project.rglob("AGENTS.md"))
        detail = f"{len(json.loads(output)['statements'])} statements in {size / 1e6:.1f} MB"
        yield Figure(f"adopt on {_FILES} files", seconds, "s", at_most=2, detail=detail)


def _timed(project: Path, *arguments: str) -> tuple[float, bytes]:
    home = str(project.with_name("home"))
    environment = {**os.environ, "HOME": home, "RECALL_HOME": f"{home}/.recall", "CLAUDE_CONFIG_DIR": f"{home}/.claude"}
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-m", "recall", "--root", project, *arguments], env=environment)
    return time.perf_counter() - start, output
