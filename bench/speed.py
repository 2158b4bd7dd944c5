"""The wired PreToolUse command, with the daemon and without, each run beside a run of `python -I -S -c pass`."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from typing import Self

from bench.data import Call, as_payload, recorded_calls, source_code, with_text
from bench.precision import index_of, matching, rules_in
from bench.report import Figure
from bench.rules import index_text
from recall.hosts.claude_code.wiring import hook_groups
from recall.hosts.launch import this_install
from recall.hosts.reach import matcher_admits
from recall.hosts.wiring import HOOKS

RUNS = 150
THROUGH_THE_DAEMON, WITHOUT_IT = 1.3, 10
"""The targets, in idle interpreters."""
FLOOR = [this_install().python, "-I", "-S", "-c", "pass"]
HOOKS_BY_EVENT = {str(hook.event): [this_install().python, *this_install().arguments(hook.script)] for hook in HOOKS}
# A child starts with its parent's peak memory on record, so a bare interpreter has to be that parent.
_COSTS = """
import os, sys
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(bool(status))
"""
MEASURED = [*FLOOR[:-1], _COSTS]
"""Runs the command that follows, then prints its CPU seconds and its peak memory."""
_calls = count()


def hook_for(payload: Call) -> list[str]:
    return HOOKS_BY_EVENT[payload.get("hook_event_name", "PreToolUse")]


@contextmanager
def on_one_core() -> Iterator[None]:
    """Else the floor and the hook can settle on two cores that are not equally fast."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


class Project:
    def __init__(self, folder: str, rules: int, conditions: int = 0) -> None:
        self.root = Path(folder, "project")
        self.text = index_text(rules, conditions)
        (self.root / ".recall/index").mkdir(parents=True)
        (self.root / ".recall/index/recall-index.tsv").write_text(self.text, encoding="utf-8")
        self.environment = {"HOME": folder, "USERPROFILE": folder, "CLAUDE_PROJECT_DIR": str(self.root)}
        self.environment["PATH"] = os.environ["PATH"]
        self.daemon = 0

    def run(self, command: list[str], data: bytes = b"") -> tuple[float, bytes]:
        start = time.perf_counter()
        done = subprocess.run(command, input=data, env=self.environment, stdout=subprocess.PIPE, check=True)
        return time.perf_counter() - start, done.stdout

    def build(self) -> float:
        """Returns the seconds."""
        return self.run([sys.executable, "-m", "recall", "build"])[0]

    @on_one_core()
    def start_daemon(self) -> Self:
        """Starts it as a session does, on the core of the hooks, so that its time counts in theirs."""
        self.run(HOOKS_BY_EVENT["SessionStart"], self.encode({"cwd": "/repo"}))
        self.daemon = json.loads(self.run([sys.executable, "-m", "recall", "daemon", "status", "--json"])[1])["pid"]
        if not self.daemon:
            raise RuntimeError("the daemon did not start")
        return self

    def daemon_seconds(self) -> float:
        """Its processor time so far. The number is that of Linux's clock for another process."""
        return time.clock_gettime(~self.daemon << 3 | 2) if self.daemon and sys.platform == "linux" else 0

    def encode(self, payload: Call, session: str = "") -> bytes:
        """The call as if made in this project. In a new session, the default, a match is always shown and logged."""
        number = next(_calls)
        text = json.dumps({**payload, "session_id": session or f"bench-{number}", "tool_use_id": f"toolu_{number}"})
        return text.replace(payload["cwd"], self.root.as_posix()).encode()

    @on_one_core()
    def against_floor(
        self, name: str, payloads: list[Call], limit: float | None, expect_lesson: bool | None, session: str = ""
    ) -> Figure:
        floors, hooks, before = [], [], self.daemon_seconds()
        for payload in payloads:
            floors.append(self.run(FLOOR)[0])
            seconds, reply = self.run(hook_for(payload), self.encode(payload, session))
            hooks.append(seconds)
            if expect_lesson is not None and (b"RECALL" in reply) != expect_lesson:
                raise RuntimeError(f"{name}: the hook answered {reply!r}")
        # Pair by pair, so that a machine whose speed drifts does not move the result.
        ratios = [hook / floor for hook, floor in zip(hooks, floors, strict=True)]
        times = f"{median(hooks) * 1e3:.1f} ms over {median(floors) * 1e3:.1f} ms"
        if used := self.daemon_seconds() - before:
            times += f"; the daemon's CPU {used / len(payloads) * 1e3:.2f} ms"
        return Figure(name, median(ratios), "x", limit, detail=f"{times}; p90 {quantiles(ratios, n=10)[-1]:.2f}x")


def figures() -> Iterator[Figure]:
    chance, matcher = random.Random(3), hook_groups(this_install())["PreToolUse"]["matcher"]
    calls = [call for call in recorded_calls() if matcher_admits(matcher, call["tool_name"])]
    payloads = [as_payload(with_text(call, chance)) for call in chance.sample(calls, 4000)]
    for rules in (30, 1000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            yield from _figures_at(Project(folder, rules), rules, payloads)


def _figures_at(project: Project, rules: int, payloads: list[Call]) -> Iterator[Figure]:
    seconds = median(project.build() for _ in range(5))
    yield Figure(f"{rules} rules: `recall build`", seconds, "s", at_most=1)
    index = index_of(rules_in(project.text))
    matched: list[Call] = []
    quiet: list[Call] = []
    for payload in payloads:
        (matched if matching(index, payload) else quiet).append(payload)
    commands = [payload for payload in quiet if payload["tool_name"] == "Bash"]
    kinds = {"no match": quiet, "no match, Bash calls alone": commands, "a match": matched}
    if rules == 1000:
        for name, calls in kinds.items():
            yield project.against_floor(f"{rules} rules, no daemon: {name}", calls[:50], WITHOUT_IT, calls is matched)
    project.start_daemon()
    for name, calls in kinds.items():
        yield project.against_floor(f"{rules} rules: {name}", calls[:RUNS], THROUGH_THE_DAEMON, calls is matched)
    if rules == 1000:
        fields = {"file_path": "/repo/big.py", "content": source_code()[: 1 << 20]}
        write = {"cwd": "/repo", "tool_name": "Write", "tool_input": fields}
        yield project.against_floor(f"{rules} rules: a Write of 1 MB", [write] * 20, 8, expect_lesson=None)
