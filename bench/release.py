"""The last release, taken from git, so that a command can be timed beside it in the same run."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from statistics import median

from bench.report import Figure

RELEASE = "537a928"
_CLONE = Path(__file__).resolve().parents[1]


@cache
def _unpacked() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    archive = subprocess.check_output(["git", "-C", _CLONE, "archive", RELEASE, "recall", "index"])
    subprocess.run(["tar", "-x", "-C", folder.name], input=archive, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder.name], check=True)
    return folder


def against_the_release(name: str, commands: Sequence[Sequence[str]], variables: Mapping[str, str]) -> Figure:
    """Each command is run by both, in turns, and the figure is the median ratio."""

    def seconds(arguments: Sequence[str], code: str) -> float:
        start, command = time.perf_counter(), [sys.executable, "-P", "-m", "recall", *arguments]
        subprocess.run(command, env={**variables, "PYTHONPATH": code}, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start

    pairs = [(seconds(arguments, str(_CLONE)), seconds(arguments, _unpacked().name)) for arguments in commands]
    ours, theirs = map(median, zip(*pairs, strict=True))
    ratio = median(now / then for now, then in pairs)
    return Figure(f"{name}, over {RELEASE}", ratio, "x", at_most=1, detail=f"{ours:.3f} s over {theirs:.3f} s")
