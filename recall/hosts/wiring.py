"""What `init`, `uninstall` and `doctor` know of a host. The defaults suit one with a JSON file of shell hooks."""

import os
import shutil
from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import NamedTuple

from recall import environment
from recall.hosts.launch import is_our_server, server_command, this_install
from recall.hosts.registry import FOLDERS, host_named
from recall.hosts.settings import HostFile, Settings, WiredHook
from recall.model.event import EventKind
from recall.model.tools import BASH, INTENT_TOOLS, MCP_PREFIX, READING_TOOLS, SERVER
from recall.problems import Diagnosis, RecallError
from recall.project.layout import Project
from recall.text.json_data import JsonObject


class Hook(NamedTuple):
    event: EventKind
    script: str
    timeout: int
    tools: tuple[str, ...] = ()
    """Globs. With none, the hook runs for every tool."""
    in_background: bool = False


_TOOLS = (*INTENT_TOOLS, *READING_TOOLS, f"{MCP_PREFIX}*")
HOOKS = (
    Hook(EventKind.BEFORE_CALL, "pre_tool_use", 5, _TOOLS),
    Hook(EventKind.AFTER_CALL, "post_tool_use", 5, _TOOLS),
    Hook(EventKind.FAILED_CALL, "post_tool_use", 5),
    Hook(EventKind.PROMPT, "user_prompt_submit", 5),
    Hook(EventKind.STOP, "stop", 5),
    Hook(EventKind.SUBAGENT_STOP, "stop", 5),
    Hook(EventKind.SESSION_START, "session_start", 15),
    Hook(EventKind.SUBAGENT_START, "session_start", 5),
    Hook(EventKind.COMPACTION, "pre_compact", 15),
    Hook(EventKind.SESSION_END, "session_end", 15, in_background=True),
)


class Options(NamedTuple):
    user: bool = False
    with_memory: bool = True
    resident: bool = False
    tools: Sequence[str] = ()
    """Beyond the usual ones: those that rules or the config name."""


class Change(NamedTuple):
    action: str
    """One of the keys of `cli.init._PHRASES`, such as create, wire or backup."""
    path: str


class ServerChanges(NamedTuple):
    changes: list[Change]
    trouble: str = ""
    """Why the MCP server's registration is not as it should be, and what to do by hand."""


class Wiring:
    program = ""
    hooks_file = ""
    """From the project's root."""
    user_hooks_file = ""
    """From `config_folder`."""
    other_local_files: tuple[str, ...] = ()
    skills_home = ".agents"
    instructions: tuple[str, ...] = ()
    """Globs of the instruction files that only this host loads, from the project's root."""
    user_instructions: tuple[str, ...] = ()
    """Globs from `config_folder`."""
    lacks: tuple[str, ...] = ()
    """The kinds of event that the host does not send, or that we do not want from it."""
    trial_call: JsonObject = {"tool_name": BASH, "tool_input": {"command": "trial --call"}}  # noqa: RUF012

    def __init__(self, name: str) -> None:
        self.host = host_named(name)

    def config_folder(self) -> str:
        raise NotImplementedError

    def program_path(self) -> str:
        """Finds a program, but not by a relative entry in PATH, through which a cloned repository could supply it."""
        found = shutil.which(self.program) or ""
        return found if os.path.isabs(found) else ""

    def is_present(self) -> bool:
        return bool(self.program_path()) or os.path.isdir(self.config_folder())

    def project_folder(self, project: Project) -> str:
        return project.root

    def hooks_path(self, project: Project, user: bool) -> str:
        if user:
            return os.path.join(self.config_folder(), self.user_hooks_file)
        return os.path.join(self.project_folder(project), *self.hooks_file.split("/"))

    def skills_folder(self, project: Project, user: bool) -> str:
        """The folder that holds `skills/`."""
        return os.path.join(environment.expand_user("~") if user else self.project_folder(project), self.skills_home)

    def wants_memory(self, project: Project) -> bool:
        """False after `init --no-memory`, which leaves the skills about rules and not the one that saves."""
        folders = [os.path.join(self.skills_folder(project, user), "skills") for user in (False, True)]
        has_rules, has_memory = (
            any(os.path.isdir(f"{folder}/{name}") for folder in folders) for name in ("recall-adopt", "recall-save")
        )
        return has_memory or not has_rules

    def hook_word(self, script: str, user: bool) -> str:
        return f"{self.host.name}:{script}:{'user' if user else 'project'}"

    def hooks(self) -> list[Hook]:
        return [hook for hook in HOOKS if hook.event not in self.lacks]

    def event_name(self, kind: EventKind) -> str:
        return self.host.kind_names.get(kind, kind)

    def entry(self, hook: Hook, options: Options) -> JsonObject:
        line = this_install().shell_line(self.hook_word(hook.script, options.user))
        return {"type": "command", "command": line, "timeout": hook.timeout}

    def groups(self, options: Options) -> dict[str, JsonObject]:
        return {self.event_name(hook.event): {"hooks": [self.entry(hook, options)]} for hook in self.hooks()}

    def wire(self, project: Project, options: Options) -> list[HostFile]:
        """The host's files as they should be. Nothing is written yet."""
        settings = Settings(self.hooks_path(project, options.user))
        settings.wire(self.groups(options))
        return [settings]

    def unwire(self, project: Project, user: bool) -> list[HostFile]:
        settings = Settings(self.hooks_path(project, user))
        settings.unwire()
        return [settings]

    def register(self, project: Project, options: Options, dry_run: bool) -> ServerChanges:
        """Adds our MCP server, for a host whose servers are changed through its own program and not by `wire`."""
        return ServerChanges([])

    def unregister(self, project: Project, user: bool) -> ServerChanges:
        return ServerChanges([])

    def advice(self, project: Project, user: bool) -> str:
        """What the user must still do, such as trusting the hooks. It is never done for them."""
        return ""

    def wired_hooks(self, project: Project) -> list[WiredHook]:
        """Raises RecallError for a file that cannot be read."""
        return [hook for user in (False, True) for hook in Settings(self.hooks_path(project, user)).wired_hooks()]

    def plugin(self, project: Project) -> tuple[str, str]:
        """The id and the data folder of our plugin, if the host has it enabled."""
        return "", ""

    def matchers(self, project: Project) -> list[tuple[str, str]]:
        """Each wired kind of event with its regex on tools. Empty where the hooks see every tool."""
        return []

    def matcher_files(self, project: Project) -> list[str]:
        return []

    def check(self, project: Project) -> Iterator[Diagnosis]:
        """What keeps the host from running hooks that are wired."""
        yield from ()


def put_server(settings: Settings, table: str, entry: JsonObject | None) -> None:
    """Add our server to a JSON file, or take it out. Another server under our name is left alone."""
    servers = settings.data.get(table)
    present = servers.get(SERVER) if isinstance(servers, dict) else None
    if isinstance(present, dict):
        command = present.get("command", "")
        words = command if isinstance(command, list) else [command, *present.get("args", ())]
        if not is_our_server(list(map(str, words))):
            if entry:
                raise RecallError(f"another MCP server is named {SERVER} in {settings.path}; rename it first")
            return
    settings.put_server(table, SERVER, entry)


def server_entry() -> JsonObject:
    command, *arguments = server_command()
    return {"command": command, "args": arguments}


def entry() -> JsonObject:
    """Our server, in the form that most MCP hosts read."""
    return {"mcpServers": {SERVER: {"type": "stdio", **server_entry()}}}


@cache
def wiring_of(name: str) -> Wiring:
    wiring: Wiring = import_module(f"recall.hosts.{FOLDERS[name]}.wiring").WIRING(name)
    return wiring


def all_wirings() -> list[Wiring]:
    return [wiring_of(name) for name in FOLDERS]
