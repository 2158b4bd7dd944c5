"""The table of hosts. A new one is a folder, and a line in FOLDERS."""

from functools import cache
from importlib import import_module

from recall import environment
from recall.hosts.base import Host

DEFAULT = "claude"
FOLDERS = {
    DEFAULT: "claude_code",
    "codex": "codex",
    "gemini": "gemini",
    "copilot": "copilot",
    "opencode": "opencode",
}


@cache
def host_named(name: str = DEFAULT) -> Host:
    host: Host = import_module(f"recall.hosts.{FOLDERS[name or DEFAULT]}.host").HOST
    return host


def all_hosts() -> list[Host]:
    return [host_named(name) for name in FOLDERS]


def current_session() -> str:
    """The id of the session whose shell this process runs in, if the host tells."""
    return next(filter(None, (environment.variable(host.session_variable) for host in all_hosts())), "")
