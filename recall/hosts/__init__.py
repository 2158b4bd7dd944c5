"""The agents that recall serves. Each is one folder here, and one line in FOLDERS."""

import os

from recall import environment
from recall.hosts.base import Host
from recall.project import Project, project_around

DEFAULT = "claude"
FOLDERS = {
    DEFAULT: "claude_code",
    "codex": "codex",
    "gemini": "gemini",
    "copilot": "copilot",
    "opencode": "opencode",
}


def host_named(name: str = DEFAULT) -> Host:
    host: Host = __import__(f"{__name__}.{FOLDERS[name or DEFAULT]}", fromlist=["HOST"]).HOST
    return host


def all_hosts() -> list[Host]:
    return [host_named(name) for name in FOLDERS]


def find_project(folder: str = "", cwd: str = "", clone: str = "") -> Project:
    """The project at or above `folder`, else where the host was launched, else `cwd`, else the working directory."""
    return project_around(folder or host_named().launch_folder() or cwd, clone)


def current_session() -> str:
    """The id of the session whose shell this process runs in, if the host tells."""
    return next(filter(None, (environment.variable(host.session_variable) for host in all_hosts())), "")


def call_mark(host: str, kind: str) -> str:
    """The name under which `state/` notes when a host last sent an event of this kind."""
    return kind if host == DEFAULT else f"{kind}-{host}"
