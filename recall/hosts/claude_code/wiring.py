"""The one table from which `recall init` and settings.example.json get their hook entries."""

import json
import os
import re
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple

from recall.hosts.claude_code import resident
from recall.hosts.claude_code.payloads import INTENT_TOOLS, READING_TOOLS, SHELL_TOOLS
from recall.project.homes import PACKAGE

JsonObject = dict[str, Any]
LIBRARIES = ("ahocorasick", "yaml", "markdown_it", "mdurl", "orjson", "re2")
_OPTIONAL_LIBRARIES = ("psycopg", "psycopg_binary", "typing_extensions")  # To refresh the copy of a team's store.
MARK = "from recall.hook import"
# A missing script would make Python exit 2, which the host reads as a denial of every call. This exits 0 regardless.
_BOOT = "import sys\ntry:\n sys.path+=sys.argv[2:]\n {mark} {entry}\n {entry}(sys.argv[1])\nfinally:\n sys.exit(0)"


class Hook(NamedTuple):
    event: str
    script: str
    timeout: int
    tools: tuple[str, ...] = ()
    """Globs. With none, the hook runs for every tool."""
    in_background: bool = False


HOOKS = (
    Hook("PreToolUse", "pre_tool_use", 5, (*INTENT_TOOLS, *READING_TOOLS, "mcp__*")),
    Hook("PostToolUse", "post_tool_use", 5, SHELL_TOOLS),
    Hook("PostToolUseFailure", "post_tool_use", 5),
    Hook("UserPromptSubmit", "user_prompt_submit", 5),
    Hook("SessionStart", "session_start", 15),
    Hook("SubagentStart", "session_start", 5),
    Hook("PreCompact", "pre_compact", 15),
    Hook("SessionEnd", "session_end", 15, in_background=True),
)


class Install(NamedTuple):
    """How a hook is started: an interpreter, and the folders that `-S` keeps off its path."""

    python: str
    folders: tuple[str, ...]
    entry: str = "main"

    def arguments(self, script: str) -> list[str]:
        return ["-I", "-S", "-c", _BOOT.format(mark=MARK, entry=self.entry), script, *self.folders]


def this_install() -> Install:
    # A virtual environment's own `python` is a second process on Windows, and goes when the environment does.
    base = getattr(sys, "_base_executable", "")
    specs = filter(None, map(find_spec, (*LIBRARIES, *_OPTIONAL_LIBRARIES)))
    libraries = [
        os.path.dirname(spec.submodule_search_locations[0] if spec.submodule_search_locations else spec.origin or "")
        for spec in specs
    ]
    folders = dict.fromkeys([os.path.dirname(PACKAGE), *libraries])
    return Install(base if os.path.isfile(base) else sys.executable, tuple(folders))


def hook_groups(install: Install, extra_tools: Sequence[str] = (), server: str = "") -> dict[str, JsonObject]:
    """For each event, the group to put in the `hooks` of a settings file. A `server` takes the calls that it can."""
    groups = {}
    for hook in HOOKS:
        entry: JsonObject = {"type": "command", "command": install.python, "args": install.arguments(hook.script)}
        if server and hook.script in resident.SCRIPTS:
            entry = {"type": "mcp_tool", "server": server, "tool": resident.TOOL}
            entry["input"] = resident.input_for(hook.script)
        entry["timeout"] = hook.timeout
        if hook.in_background:
            entry["async"] = True
        group: JsonObject = {"hooks": [entry]}
        tools = [*hook.tools, *(extra_tools if hook.event == "PreToolUse" else ())]
        groups[hook.event] = {"matcher": _matcher(tools), **group} if tools else group
    return groups


def example_settings() -> str:
    clone = "${CLAUDE_PROJECT_DIR}"
    groups = hook_groups(Install(f"{clone}/.venv/bin/python", (clone,), "main_in_clone"))
    return json.dumps({"hooks": {event: [group] for event, group in groups.items()}}, indent=2) + "\n"


def is_ours(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    if entry.get("type") == "mcp_tool":
        return entry.get("tool") == resident.TOOL
    arguments = entry.get("args")
    return isinstance(arguments, list) and any(isinstance(word, str) and MARK in word for word in arguments)


def matcher_admits(matcher: str, tool: str) -> bool:
    """As the host reads a matcher: plain names are exact, and anything else is an unanchored regex."""
    if matcher in ("", "*"):
        return True
    if re.fullmatch(r"[\w|]+", matcher):
        return tool in matcher.split("|")
    try:
        return re.search(matcher, tool) is not None
    except re.error:
        return False


def _matcher(tools: list[str]) -> str:
    patterns = (".*".join(map(re.escape, tool.split("*"))) for tool in dict.fromkeys(tools))
    return "^(" + "|".join(patterns) + ")$"
