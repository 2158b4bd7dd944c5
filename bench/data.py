"""The outside data that benchmarks and some tests use. It is not part of the project, and may be absent."""

import gzip
import os
import random
import sysconfig
from functools import cache
from pathlib import Path
from typing import Any

import orjson

DATA = Path(os.environ.get("RECALL_TEST_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
ABSENT = "" if (DATA / "calls").is_dir() else "the recorded calls are absent; set RECALL_TEST_DATA to their folder"
Call = dict[str, Any]


@cache
def recorded_calls() -> list[Call]:
    """Tool calls of real sessions, in order. The text of edits is blank."""
    paths = sorted(DATA.glob("calls/*.jsonl.gz"))
    return [orjson.loads(line) for path in paths for line in gzip.decompress(path.read_bytes()).splitlines()]


@cache
def source_code() -> str:
    """Some megabytes of real code, to stand in for the text of edits: Python's own library."""
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return "".join(path.read_text(encoding="utf-8", errors="replace") for path in paths)


def with_text(call: Call, chance: random.Random) -> Call:
    """The call with as much real code as its blanked edit held."""
    fields = dict(call["tool_input"])
    if length := fields.pop("content_chars", 0):
        start = chance.randrange(len(source_code()) - length)
        fields["content" if "content" in fields else "new_string"] = source_code()[start : start + length]
    return {**call, "tool_input": fields}


def as_payload(call: Call) -> Call:
    """The PreToolUse payload of a recorded call."""
    fields = {name: call[name] for name in ("cwd", "tool_name", "tool_input")}
    return {"hook_event_name": "PreToolUse", "session_id": call["session"], **fields}
