"""The daemon is only a cache: recorded calls get the same replies, and leave the same log, with it and without."""

import json
import random
from functools import partial

from bench.data import as_payload, recorded_calls, with_text
from bench.rules import index_text
from tests.daemon.processes import on_linux
from tests.world import SCRIPT_OF, World, needs_data, write

CALLS = 150


def events():
    chance = random.Random(4)
    eventful = [call for call in recorded_calls() if call.get("runs") or call["tool_name"] in ("Edit", "Write")]
    for number, call in enumerate(chance.sample(eventful, CALLS)):
        if number % 50 == 0:
            yield {"hook_event_name": "SessionStart", "source": "compact" if number else "startup", "cwd": "/repo"}
        if number % 10 == 0:
            yield {"hook_event_name": "Stop", "last_assistant_message": "It is done.", "cwd": "/repo"}
            yield {"hook_event_name": "UserPromptSubmit", "prompt": "Carry on.", "cwd": "/repo"}
        start = as_payload(with_text(call, chance)) | {"hook_event_name": "PreToolUse", "tool_use_id": f"t{number}"}
        yield start
        yield start | {
            "hook_event_name": "PostToolUseFailure" if call["failed"] else "PostToolUse",
            "error": call["error"],
        }


@needs_data
@on_linux
def test_recorded_calls(world):
    write(world.index, index_text(300, 30))
    assert world.start_daemon()
    results = {}
    for way, send in {"daemon": world.client, "process": partial(World.raw_hook, world)}.items():
        replies = []
        for event in events():
            payload = json.dumps(event | {"session_id": way}).replace(event["cwd"], str(world.project))
            replies.append(send(SCRIPT_OF[event["hook_event_name"]], payload.encode()))
        assert world.answered_by() == way
        results[way] = (
            replies,
            [line | {"ts": "", "session_id": ""} for line in world.log() if line["session_id"] == way],
        )
    assert results["daemon"] == results["process"]
    assert sum("only_if" in line for line in results["daemon"][1]) > 5
