"""The cost of a hook is the modules that it loads. `make lint` holds the layers."""

import json

import pytest

from recall.hosts.launch import this_install
from tests.world import row

LISTS_MODULES = """
import os, sys
sys.path += sys.argv[2:]
before, standard = set(sys.modules), __import__
from recall.hook import answer
answer(sys.argv[1])
assert __import__ is standard and sys.modules["os"] is os
print(*set(sys.modules) - before, file=sys.stderr)
"""
LIBRARIES = {"_json", "mmap", "ahocorasick", "errno", "gc"}


@pytest.mark.parametrize(
    ("event", "command", "most"),
    [
        ("PreToolUse", "git status | head", 16),
        ("PreToolUse", "git push -f | head", 28),
        ("PostToolUse", "pytest", 33),
        ("Stop", "", 28),
    ],
    ids=["no match", "a match", "entering the history", "a stop"],
)
def test_what_the_per_call_path_imports(world, event, command, most):
    world.rules(row("git push --force", on="command"), row("*", on="stop", only_if="not ran pytest since edited *.py"))
    world.config("wrappers: [chronic]")
    world.start()
    script = {"PreToolUse": "pre_tool_use", "PostToolUse": "post_tool_use", "Stop": "stop"}[event]
    install, call = this_install(), world.payload(event, tool_name="Bash", tool_input={"command": command})
    done = world.run([install.python, "-I", "-S", "-c", LISTS_MODULES, script, *install.folders], call)
    loaded = set(done.stderr.decode().split())
    assert bool(json.loads(done.stdout)) == ("-f" in command)
    assert 10 < len({name for name in loaded if name.startswith("recall.")}) <= most
    assert {name for name in loaded if not name.startswith("recall")} <= LIBRARIES
