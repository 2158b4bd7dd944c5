"""The table of hosts. A new one is a folder, and a line in FOLDERS."""

from functools import cache
from importlib import import_module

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
