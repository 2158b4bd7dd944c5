"""Runs the tests of tests/events twice: through the client and a daemon, and with calls going to the resident hook."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from recall.environment import on_behalf_of
from recall.hook import daemon_address
from recall.hosts.claude_code import resident
from recall.mcp.app import answer_hook
from tests.world import wait_until

EVENT_TESTS = Path(__file__).with_name("events")
WAYS = ["process" if sys.platform == "win32" else "daemon", "resident"]
# Unlike the usual one it builds indexes itself, which saves a process in each test. tests/daemon has the usual one.
SERVE = "import sys; from recall.daemon.server import Daemon; Daemon(*sys.argv[1:]).serve_forever(0.1)"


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
        metafunc.parametrize("hook_path", WAYS, indirect=True)


@pytest.fixture(scope="session")
def shared_daemon(tmp_path_factory):
    """The socket of one daemon for all tests. It keeps nothing of its own, so each test still starts afresh."""
    socket = tmp_path_factory.mktemp("daemon") / daemon_address()[1]
    with subprocess.Popen([sys.executable, "-c", SERVE, socket.parent, socket.name]) as process:
        try:
            wait_until(socket.exists)
            yield socket
        finally:
            process.kill()


@pytest.fixture(autouse=True)
def hook_path(request, scratch_home):
    way = getattr(request, "param", "")
    with ExitStack() as stack:
        if way == "daemon":
            world, socket = request.getfixturevalue("world"), request.getfixturevalue("shared_daemon")
            world.use_the_client()
            link = world.user_home / "state" / socket.name
            link.parent.mkdir(parents=True)
            link.hardlink_to(socket)
            stack.callback(link.unlink, missing_ok=True)
        elif way == "resident":
            world = request.getfixturevalue("world")
            world.raw_hook = partial(through_the_resident_hook, world, world.raw_hook)
        yield way


def through_the_resident_hook(world, as_a_script, script, data, cwd=None, **changes):
    if (arguments := as_the_host_would_send(script, data)) is None:
        return as_a_script(script, data, cwd=cwd, **changes)
    with on_behalf_of(world.variables(**changes), str(cwd or world.project)):
        return answer_hook(arguments)
