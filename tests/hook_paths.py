"""Runs the tests of tests/events twice: through the client and a daemon, and with calls going to the resident hook."""

import json
import re
from functools import partial
from pathlib import Path

import pytest

from recall.environment import on_behalf_of
from recall.hosts.claude_code import resident
from recall.mcp.app import answer_hook

EVENT_TESTS = Path(__file__).with_name("events")


def filled_in(template, payload):
    """As the host does it."""
    value = payload.get(found[1], "") if (found := re.fullmatch(r"\$\{(\w+)\}", template)) else template
    return value if isinstance(value, str) else json.dumps(value)


def as_the_host_would_send(script, data):
    """None for an event that stays a script, and for bytes that no host could turn into arguments."""
    try:
        payload = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if script not in resident.SCRIPTS or not isinstance(payload, dict):
        return None
    return {name: filled_in(template, payload) for name, template in resident.input_for(script).items()}


def pytest_generate_tests(metafunc):
    if metafunc.definition.path.is_relative_to(EVENT_TESTS) and "world" in metafunc.fixturenames:
        metafunc.parametrize("hook_path", ["daemon", "resident"], indirect=True)


@pytest.fixture(autouse=True)
def hook_path(request):
    way = getattr(request, "param", "")
    if way == "daemon":
        world = request.getfixturevalue("world")
        world.use_the_client()
        assert world.start_daemon()
    elif way == "resident":
        world = request.getfixturevalue("world")
        world.raw_hook = partial(through_the_resident_hook, world, world.raw_hook)
    return way


def through_the_resident_hook(world, as_a_script, script, data, cwd=None, **changes):
    if (arguments := as_the_host_would_send(script, data)) is None:
        return as_a_script(script, data, cwd=cwd, **changes)
    with on_behalf_of(world.variables(**changes), str(cwd or world.project)):
        return answer_hook(arguments)
