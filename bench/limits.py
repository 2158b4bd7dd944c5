"""Hostile input is dealt with quickly, and long use leaves `state/` within its caps."""

import os
import tempfile
from collections.abc import Iterator
from unittest import mock

from bench.report import Figure
from bench.speed import HOOKS_BY_EVENT, Project
from recall.events.respond import respond
from recall.model.request import Request
from recall.session import audit, cleanup

SESSIONS, CALLS_PER_SESSION = 1000, 100
HOSTILE_COMMANDS = {
    "10,000 nested $(": "git push " + "$(" * 10_000,
    "a 100 MB payload": "git push " + "a" * 100_000_000,
    "7 MB of words": "git push " + "rm " * 2_300_000,
    "a 7 MB flag": "git push -" + "q" * 7_000_000,
    "10,000 heredocs": "git push\n" + ("cat <<E\n" + "x" * 600 + "\nE\n") * 10_000,
    "a script behind 10,000 flags": "bash " + "-x " * 10_000 + "-c '" + "git push;" * 3000 + "'",
}


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, 1000)
        project.start_daemon()
        for name, command in HOSTILE_COMMANDS.items():
            yield Figure(
                name, project.run(HOOKS_BY_EVENT["PreToolUse"], project.encode(_bash(command)))[0], "s", at_most=1
            )
    with tempfile.TemporaryDirectory() as folder:
        yield from _after_long_use(Project(folder, 30))


def _bash(command: str) -> dict[str, object]:
    return {"cwd": "/repo", "tool_name": "Bash", "tool_input": {"command": command}}


def _after_long_use(project: Project) -> Iterator[Figure]:
    """In one process, with every call matching one of the 30 rules."""
    patterns = [line.partition("\t")[0] for line in project.text.splitlines()[1:]]
    with mock.patch.dict(os.environ, project.environment, clear=True):
        for session in range(SESSIONS):
            respond(Request("session_start", project.encode({"cwd": "/repo"}, f"s{session}")))
            for number in range(CALLS_PER_SESSION):
                respond(Request("pre_tool_use", project.encode(_bash(patterns[number % len(patterns)]), f"s{session}")))
    state, name = project.root / ".recall/state", f"after {SESSIONS * CALLS_PER_SESSION:,} calls"
    logs = sum(path.stat().st_size for path in state.glob("recall-log*"))
    sizes = [path.stat().st_size for path in state.glob("sessions/*.session")]
    yield Figure(f"{name}: logs", logs / 2**20, "MB", at_most=2 * audit.LOG.max_bytes / 2**20)
    yield Figure(f"{name}: session files", len(sizes), "", cleanup.MAX_SESSIONS + 1, detail=f"up to {max(sizes)} bytes")
