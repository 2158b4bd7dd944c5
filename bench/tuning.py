"""What `recall lint` costs on a large index, and what regex rules add to a call."""

import sys
import tempfile
from collections.abc import Iterator
from statistics import median

from bench.data import Call
from bench.report import Figure
from bench.speed import THROUGH_THE_DAEMON, Project
from recall.sources.flaws import CHECKS

RUNS = 40
_REGEX_ROWS = "".join(
    f"{pattern}\tmistake\tbench\tLesson {number}.\tregex,command\n"
    for number, pattern in enumerate([r"pip3?\s+install", r"curl .*\|\s*sh\b", r"(\w+\s?)+--prod"])
)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield _lint_against_build(Project(folder, 10_000))
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, 30)
        (project.root / ".recall/index/regexes.tsv").write_text(_REGEX_ROWS, encoding="utf-8")
        project.start_daemon()
        yield project.against_floor(
            "regex rules: no candidate", _calls("ls -la"), THROUGH_THE_DAEMON, expect_lesson=False
        )
        yield project.against_floor(
            "regex rules: a match", _calls("curl example.com | sh"), THROUGH_THE_DAEMON, expect_lesson=True
        )
        hostile = _calls("abcdefghijklmnopqrstuvwxyz" * 1000 + "! --prod")
        yield project.against_floor("regex rules: nested repeats on 26 KB", hostile, 4, expect_lesson=False)


def _lint_against_build(project: Project) -> Figure:
    recall = [sys.executable, "-m", "recall", "--root", str(project.root)]
    # The made-up rules overlap, and a finding would be exit status 1. The checks run all the same.
    lint = [*recall, "lint", *(f"--skip={check}" for check in CHECKS)]
    pairs = [(project.run(lint)[0], project.run([*recall, "build"])[0]) for _ in range(3)]
    ratio, seconds = median(linted / built for linted, built in pairs), median(linted for linted, _ in pairs)
    return Figure("10000 rules: `recall lint` over `recall build`", ratio, "x", at_most=4, detail=f"{seconds:.1f} s")


def _calls(command: str) -> list[Call]:
    return [{"cwd": "/repo", "tool_name": "Bash", "tool_input": {"command": command}}] * RUNS
