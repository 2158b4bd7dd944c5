"""Ten times the usual rules or Markdown costs about ten times as much."""

import sys
import tempfile
from collections.abc import Iterator

from bench import labelled
from bench.report import Figure
from bench.speed import HOOKS_BY_EVENT, MEASURED, Project

LESSONS_IN_A_LOG = 200
_CALL = {"cwd": "/repo", "tool_name": "Bash", "tool_input": {"command": "shipit now"}}


def figures() -> Iterator[Figure]:
    for name, sizes in {"10,000 rules": [(10_000, 0), (100_000, 0)], "10 logs": [(30, 10), (30, 100)]}.items():
        seconds = []
        for rules, logs in sizes:
            with tempfile.TemporaryDirectory() as folder:
                project = _project(folder, rules, logs)
                build = [*MEASURED, sys.executable, "-m", "recall", "--root", str(project.root), "build"]
                seconds.append(float(project.run(build)[1].split()[-2]))
                yield _call_after_an_edit(project, f"a call after a TSV edit, with {rules:,} rows and {logs} logs")
        detail = f"{seconds[1]:.1f} s of CPU over {seconds[0]:.1f} s"
        yield Figure(f"`recall build` at ten times {name}", seconds[1] / seconds[0], "x", at_most=12, detail=detail)


def _project(folder: str, rules: int, logs: int) -> Project:
    project, notes = Project(folder, rules), labelled.notes()
    for log in range(logs):
        entries = (
            f"## Lesson {number}\n\n{notes[number].content} Never run `tool{log}x{number} --force`.\n\n"
            for number in range(LESSONS_IN_A_LOG)
        )
        (project.root / f"log-{log}.md").write_text("".join(entries), encoding="utf-8")
    (project.root / ".recall/config.yaml").write_text("logs: ['log-*.md']\n")
    return project


def _call_after_an_edit(project: Project, name: str) -> Figure:
    (project.root / ".recall/index/new.tsv").write_text("shipit\tmistake\tbench\tWait.\tcommand\n")
    seconds, reply = project.run(HOOKS_BY_EVENT["PreToolUse"], project.encode(_CALL))
    if b"Wait." not in reply:
        raise RuntimeError("the new rule did not fire")
    return Figure(name, seconds, "s")
