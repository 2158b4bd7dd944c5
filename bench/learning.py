"""What `recall learn` finds in the recorded calls, how often its rules are right later on, and what it costs."""

import csv
import gzip
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from re import search
from typing import Any
from unittest import mock

import orjson

from bench.data import DATA, Call, recorded_calls, source_code
from bench.report import Figure
from recall import learning
from recall.engine.action import action_of
from recall.engine.shell.programs import programs_with
from recall.engine.triggers.table import hits_of
from recall.hosts.transcripts.steps import Call as TranscriptStep
from recall.hosts.transcripts.steps import Outcome
from recall.model.trigger import Trigger
from recall.project.files import MEGABYTE
from recall.project.layout import Project

LARGE = 100 * MEGABYTE
_OUTPUT_LENGTH = 1500


def figures() -> Iterator[Figure]:
    with (DATA / "recurring-mistakes.tsv").open(encoding="utf-8") as file:
        mistakes = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    covered, most, fired = 0, 0, list[Call]()
    for path in sorted(DATA.glob("calls/*.jsonl.gz")):
        calls = [orjson.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
        rules, firings, proposed = _replay(calls)
        own = [row for row in mistakes if path.name.startswith(row["repo"].replace("/", "--"))]
        covered += sum(_is_covered(row, rules, calls) for row in own)
        most, fired = max(most, proposed), fired + firings
    yield Figure("known recurring mistakes covered", covered, "", at_least=6, detail=f"of {len(mistakes)}")
    yield Figure("most proposals for one repository, before the cap", most, "", at_most=15)
    failed = sum(call["failed"] for call in fired)
    detail = f"{failed} of {len(fired)}, learning only from the past"
    yield Figure("learned command rules: calls that fail", 100 * failed / max(len(fired), 1), "%", None, 70, detail)
    yield from _cost()


def _replay(calls: Sequence[Call]) -> tuple[list[Trigger], list[Call], int]:
    """The last rules, the calls that a `command` rule learned from earlier sessions fired on, and the most proposed."""
    sessions = defaultdict(list)
    for number, call in enumerate(calls):
        sessions[call["session"]].append((number, call))
    rules, fired, unread, most = list[Trigger](), list[Call](), list[str](), 0
    with _scratch() as folder:
        for name, numbered in sessions.items():
            commands = [rule for rule in rules if rule.on == "command"]
            fired += [call for _, call in numbered if _is_evidence(call) and _fires(commands, call)]
            path = folder / f"{name}.jsonl"
            path.write_bytes(b"".join(_records(call, name, number) for number, call in numbered))
            unread.append(str(path))
            # Only such a session can add a rule. Passing over the others can only delay a rule's withdrawal.
            if any(call["failed"] and call["tool_name"] == "Bash" for _, call in numbered):
                learned, unread = learning.learn(Project(str(folder)), unread), []
                rules = [proposal.trigger for proposal in learned.proposals if proposal.pattern]
                most = max(most, len(learned.proposals) + learned.held_back)
    return rules, fired, most


def _is_evidence(call: Call) -> bool:
    """A shell call that ran, and whose result no pipe hid."""
    if call["tool_name"] != "Bash":
        return False
    if call["failed"]:
        return bool(call["error"].startswith("Exit code"))
    return not search(r"\|\s*(head|tail|grep)\b", call["tool_input"].get("command", ""))


def _is_covered(row: dict[str, str], rules: list[Trigger], calls: Sequence[Call]) -> bool:
    """One proposal fires on more than half of the failures that the row's own rule matches."""
    known = [Trigger(row["pattern"], row["on"], row["unless"])]
    failures = [call for call in calls if call["failed"] and _is_evidence(call) and _fires(known, call)]
    return any(2 * sum(_fires([rule], call) for call in failures) > len(failures) for rule in rules)


def _fires(rules: Sequence[Trigger], call: Call) -> bool:
    outcome = Outcome.FAILED if call["failed"] else Outcome.SUCCEEDED
    step = TranscriptStep("", "", "", "", "", call["tool_name"], call["tool_input"], "", outcome, call["error"])
    actions = [action_of(event, Project("/"), programs_with()) for event in step.payloads()] if rules else []
    return any(any(hits_of(rule, action)) for action in actions for rule in rules)


def _cost() -> Iterator[Figure]:
    for name, output in (("with output", _OUTPUT_LENGTH), ("of bare calls", 0)):
        with _scratch() as folder:
            _write_large(folder / "transcripts", output)
            seconds, megabytes, _ = _learn_in_a_process(folder)
            yield Figure(f"mining 100 MB {name}", seconds, "s", at_most=15, detail="CPU time")
            yield Figure(f"mining 100 MB {name}: memory", megabytes, "MB", at_most=200)
            seconds, _, report = _learn_in_a_process(folder)
            yield Figure("a second run", seconds, "s", detail=f"CPU time; {report['bytes_read']} bytes read")


def _write_large(folder: Path, output_length: int) -> None:
    """The recorded calls over and over as new sessions, each success printing this much source code."""
    folder.mkdir()
    calls, code, size = recorded_calls(), source_code(), 0
    for number, call in enumerate(cycle(calls)):
        start = number * output_length % (len(code) - output_length)
        session = f"{call['session']}-{number // len(calls)}"
        with (folder / f"{session}.jsonl").open("ab") as file:
            size += file.write(_records(call, session, number, code[start : start + output_length]))
        if size >= LARGE:
            return


def _learn_in_a_process(folder: Path) -> tuple[float, float, dict[str, Any]]:
    """CPU seconds, peak megabytes and the report. It measures itself, as a child inherits its parent's peak."""
    arguments = ["--root", str(folder), "learn", str(folder / "transcripts"), "--json"]
    done = subprocess.run([sys.executable, "-c", _MEASURED, *arguments], capture_output=True, check=True)
    seconds, kilobytes = map(float, done.stderr.split())
    return seconds, kilobytes / 1024, orjson.loads(done.stdout)


_MEASURED = """
import atexit, re, sys, time
peak = lambda: re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
atexit.register(lambda: print(time.process_time(), peak(), file=sys.stderr))
from recall.cli import main
main()
"""


def _records(call: Call, session: str, number: int, output: str = "") -> bytes:
    use = {"type": "tool_use", "id": f"toolu_{number}", "name": call["tool_name"], "input": call["tool_input"]}
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": call["error"] or output}
    shared = {"sessionId": session, "cwd": call["cwd"], "timestamp": f"2026-01-01T00:00:00.{number:06}Z"}
    blocks = {"assistant": use, "user": {**result, "is_error": call["failed"]}}
    records = (
        {"type": role, **shared, "message": {"role": role, "content": [block]}} for role, block in blocks.items()
    )
    return b"".join(orjson.dumps(record) + b"\n" for record in records)


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        os.mkdir(f"{folder}/.git")
        homes = {"HOME": folder, "RECALL_HOME": f"{folder}/user", "CLAUDE_CONFIG_DIR": f"{folder}/claude"}
        with mock.patch.dict(os.environ, homes):
            yield Path(folder)
