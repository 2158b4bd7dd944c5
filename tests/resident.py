"""Runs the tests of tests/events a second time, with calls and prompts going to the resident hook."""

import json
import re
import sys
from contextlib import ExitStack
from pathlib import Path
from threading import get_ident

import pytest

from recall.hosts.claude_code import resident
from tests.server.lines import Lines

EVENT_TESTS = Path(__file__).with_name("events")
# The server without the SDK, which takes a second to import and which a hook call never reaches.
SERVER = """
from recall.server import resident, wire
wire.Wire.from_standard_streams().listen(resident.answer, print)
"""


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
        metafunc.parametrize("hook_path", ["script", "resident"], indirect=True)


@pytest.fixture(autouse=True)
def hook_path(request, monkeypatch):
    with ExitStack() as stack:
        if getattr(request, "param", "") == "resident":
            world = request.getfixturevalue("world")
            monkeypatch.setattr(world, "raw_hook", ResidentHooks(world, stack))
        yield


class ResidentHooks:
    """One server for each environment that a test asks for, kept for the whole test."""

    def __init__(self, world, stack):
        self._world, self._stack, self._script, self._servers = world, stack, world.raw_hook, {}

    def __call__(self, script, data, cwd=None, **environment):
        if (arguments := as_the_host_would_send(script, data)) is None:
            return self._script(script, data, cwd=cwd, **environment)
        server = self._server(cwd or self._world.project, self._world.environment | environment)
        return server.ask("tools/call", name=resident.TOOL, arguments=arguments)["content"][0]["text"]

    def _server(self, cwd, environment):
        environment = {name: str(value) for name, value in environment.items() if value is not None}
        # A test's threads each get a server, as several sessions would.
        key = (str(cwd), *environment.items(), get_ident())
        if key not in self._servers:
            command = [sys.executable, "-E", "-P", "-c", SERVER]
            self._servers[key] = self._stack.enter_context(Lines(command, environment, cwd))
        return self._servers[key]
