"""How Claude Code knows of our MCP server, and which of its tools may run unasked. Nothing here writes."""

import json
import os
import re
import sys
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from recall.hosts.claude_code.wiring import JsonObject
from recall.problems import RecallError
from recall.project.files import MEGABYTE, read_text
from recall.project.homes import Project, folders_up_from

SERVER = "recall"
TOOLS = (
    "memory_store", "memory_supersede", "memory_update", "memory_conflicts", "memory_pin", "memory_unpin",
    "memory_search", "memory_feedback", "kb_ingest", "kb_search", "save_finding", "search_findings", "start_research",
    "session_start", "session_refresh", "session_context", "session_end", "memory_set_project", "status",
)  # fmt: skip
ALLOW_RULES = tuple(f"mcp__{SERVER}__{tool}" for tool in TOOLS)
_MAX_BYTES = 200 * MEGABYTE  # Older hosts keep every prompt in the same file.


class Registration(NamedTuple):
    scope: str
    """local, project or user."""
    file: str
    command: list[str]
    environment: dict[str, str]

    @property
    def is_ours(self) -> bool:
        """Whether it starts some install of recall, be it through a script, `python -m` or `uvx`."""
        names = (re.split(r"[/\\]", word)[-1] for word in self.command)
        return self.command[-1] == "mcp" and any(re.fullmatch(r"(pre-action-)?recall(\.exe)?", name) for name in names)

    @property
    def clash(self) -> str:
        remedy = f"rename it, or run `claude mcp remove {SERVER} --scope {self.scope}`, and then `recall init`"
        return f"another MCP server is named {SERVER} in {self.file}; {remedy}"


def server_command() -> list[str]:
    """With `-E -P`, no file of the project can stand in for a module."""
    return [sys.executable, "-E", "-P", "-m", "recall", "mcp"]


def host_file() -> str:
    return os.path.abspath(os.path.expanduser(os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or "~", ".claude.json")))


def registrations(project: Project) -> list[Registration]:
    """Every server under our name. The host starts the first."""
    host, shared = _read(host_file()), os.path.join(project.root, ".mcp.json")
    places = [
        ("local", host_file(), _part_for(project, host)),
        ("project", shared, _read(shared, boundary=project.root)),
        ("user", host_file(), host),
    ]
    entries = [(scope, file, _object(_object(holder, "mcpServers"), SERVER)) for scope, file, holder in places]
    return [_registration(scope, file, entry) for scope, file, entry in entries if entry]


def stranger_among(found: Sequence[Registration]) -> Registration | None:
    return found[0] if found and not found[0].is_ours else None


def is_disabled(project: Project) -> bool:
    """Whether the user has switched the server off for this project, in `/mcp`."""
    disabled = _part_for(project, _read(host_file())).get("disabledMcpServers")
    return isinstance(disabled, list) and SERVER in disabled


def uncovered_rules(present: Sequence[object]) -> list[str]:
    """Those of our allow rules whose tool none of these rules names, by itself or by its server."""
    globs = [f"{rule}__*" if rule == f"mcp__{SERVER}" else rule for rule in map(str, present)]
    ours = [glob for glob in globs if glob.startswith(f"mcp__{SERVER}__")]
    return [rule for rule in ALLOW_RULES if not any(fnmatchcase(rule, glob) for glob in ours)]


def _part_for(project: Project, host: JsonObject) -> JsonObject:
    """The host files a project under the top of its main checkout."""
    folders = folders_up_from(os.path.realpath(project.main_checkout))
    top = next((folder for folder in folders if os.path.exists(os.path.join(folder, ".git"))), folders[0])
    return _object(_object(host, "projects"), top.replace(os.sep, "/"))


def _registration(scope: str, file: str, entry: JsonObject) -> Registration:
    arguments = entry.get("args")
    command = [entry.get("command", ""), *(arguments if isinstance(arguments, list) else ())]
    environment = {name: str(value) for name, value in _object(entry, "env").items()}
    return Registration(scope, file, list(map(str, command)), environment)


def _object(holder: JsonObject, name: str) -> JsonObject:
    value = holder.get(name)
    return value if isinstance(value, dict) else {}


def _read(path: str, boundary: str = "") -> JsonObject:
    """A file that we cannot read, the host cannot read either, and it says so itself."""
    try:
        data = json.loads(read_text(path, _MAX_BYTES, boundary).text)
    except (RecallError, ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}
