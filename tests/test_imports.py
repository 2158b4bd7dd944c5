import ast
import json

import pytest

from recall.hosts.launch import this_install
from tests.world import CLONE, row

# From the inside out. A module imports from its own layer and from those before it.
LAYERS = [
    {"recall", "fastjson", "quick_imports"},
    {"matching"},
    {"state", "homes", "host_folders", "paths", "cache", "problems", "files", "config", "config_writer", "secrets"},
    {"sources"},
    {"memory"},
    {"build"},
    {"host"},
    {"events", "tuning", "learning"},
    {"hook", "setup", "plugin"},
    {"server", "ui"},
    {"cli", "__main__"},
]
LISTS_MODULES = """
import sys
sys.path += sys.argv[1:]
before = set(sys.modules)
from recall.hook import QuickImports, answer
with QuickImports():
    answer("pre_tool_use")
print(*set(sys.modules) - before, file=sys.stderr)
"""
LIBRARIES = {"_json", "mmap", "ahocorasick", "posixpath", "genericpath", "stat", "_stat", "errno"}
FOR_EVERY_CALL = """
    hook quick_imports fastjson homes state cache host host.payloads events events.dispatch events.switches events.calls
    matching matching.action matching.index matching.matcher matching.text
"""
FOR_A_COMMAND_THAT_MATCHES = """
    matching.rule matching.triggers matching.shell matching.shell.programs matching.shell.scanner matching.shell.bash
    matching.shell.bash_words matching.shell.invocation matching.shell.commands matching.shell.patterns
    events.delivery events.ledger events.audit events.journal events.wording host.replies
"""


def layer_of(name):
    return next(number for number, layer in enumerate(LAYERS) if name in layer)


def test_imports_point_inward():
    for path in (CLONE / "recall").rglob("*.py"):
        own = path.relative_to(CLONE / "recall").parts[0].removesuffix(".py").replace("__init__", "recall")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("recall"):
                for alias in node.names:
                    imported = f"{node.module}.{alias.name}".split(".")[1].replace("__version__", "recall")
                    assert layer_of(imported) <= layer_of(own), f"{path} imports {imported}"


@pytest.mark.parametrize(
    ("command", "ours"),
    [
        ("git status | head", FOR_EVERY_CALL),
        ("git push -f | head", FOR_EVERY_CALL + FOR_A_COMMAND_THAT_MATCHES),
    ],
    ids=["no match", "a match"],
)
def test_what_the_per_call_path_imports(world, command, ours):
    world.rules(row("git push --force", on="command"))
    world.config("wrappers: [chronic]")
    world.start()
    install, call = this_install(), world.payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
    done = world.run([install.python, "-I", "-S", "-c", LISTS_MODULES, *install.folders], call)
    loaded = set(done.stderr.decode().split())
    assert bool(json.loads(done.stdout)) == ("-f" in command)
    assert {name for name in loaded if name.startswith("recall.")} == {f"recall.{name}" for name in ours.split()}
    assert {name for name in loaded if not name.startswith("recall")} <= LIBRARIES
