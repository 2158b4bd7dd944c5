"""Registers the MCP server through the host's own `claude mcp`, since the host rewrites its file at any moment."""

import os
import shlex
import shutil
import subprocess
import sys
from typing import NamedTuple

from recall.hosts.claude_code.server import (
    SERVER,
    Registration,
    host_file,
    registrations,
    server_command,
    stranger_among,
)
from recall.hosts.claude_code.wiring import JsonObject
from recall.problems import RecallError
from recall.project.homes import Project
from recall.setup.install import Change

PROGRAM_VARIABLE = "RECALL_CLAUDE"
_WAIT_SECONDS = 60


class Outcome(NamedTuple):
    changes: list[Change]
    trouble: str = ""
    """Why the host's file is not as it should be, and what to do by hand."""


def register(project: Project, *, user: bool = False, dry_run: bool = False) -> Outcome:
    present = _in_scope(project, user)
    if stranger := stranger_among(present) or stranger_among(registrations(project)):
        return Outcome([], stranger.clash)
    if present and present[0].command == server_command():
        return Outcome([])
    # What the user has set for the server outlives a move of the install.
    settings = [f"--env={name}={value}" for found in present for name, value in found.environment.items()]
    try:
        program = _program()
        if present and not dry_run:
            _run(program, project, _removal(user))
        if not dry_run:
            _run(program, project, _addition(user, settings))
    except RecallError as error:
        return Outcome([], f"{error}. To register it yourself, run: {by_hand(user)}")
    return Outcome([Change("register", host_file())])


def unregister(project: Project, *, user: bool = False) -> Outcome:
    present = _in_scope(project, user)
    if stranger_among(present):
        return Outcome([])
    try:
        _run(_program(), project, _removal(user))
    except RecallError as error:
        return Outcome([], f"{error}. To remove it yourself, run: {_shown(_removal(user))}" if present else "")
    return Outcome([Change("unregister", host_file())])


def by_hand(user: bool = False) -> str:
    return _shown(_addition(user, []))


def entry() -> JsonObject:
    """In the form that most MCP hosts read."""
    command, *arguments = server_command()
    return {"mcpServers": {SERVER: {"type": "stdio", "command": command, "args": arguments}}}


def _in_scope(project: Project, user: bool) -> list[Registration]:
    return [found for found in registrations(project) if found.scope == _scope(user)]


def _scope(user: bool) -> str:
    return "user" if user else "local"


def _addition(user: bool, settings: list[str]) -> list[str]:
    return ["mcp", "add", "--scope", _scope(user), SERVER, *settings, "--", *server_command()]


def _removal(user: bool) -> list[str]:
    return ["mcp", "remove", "--scope", _scope(user), SERVER]


def _shown(arguments: list[str]) -> str:
    return (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)(["claude", *arguments])


def _program() -> str:
    name = os.environ.get(PROGRAM_VARIABLE) or "claude"
    # By way of a relative entry in PATH, or on Windows, a cloned repository could supply the program.
    if not (found := shutil.which(name)) or not os.path.isabs(found):
        raise RecallError(f"`{name}` was not found")
    return found


def _run(program: str, project: Project, arguments: list[str]) -> None:
    name = f"`claude {' '.join(arguments[:2])}`"
    try:
        done = subprocess.run(
            [program, *arguments],
            cwd=project.main_checkout,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_WAIT_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise RecallError(f"{name} did not finish in {_WAIT_SECONDS} s") from error
    except OSError as error:
        raise RecallError(f"{name} did not start ({error.strerror})") from error
    if done.returncode:
        raise RecallError(f"{name} failed ({(done.stderr or done.stdout).decode(errors='replace').strip()[:300]})")
