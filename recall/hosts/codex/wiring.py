"""Codex's hooks.json, and our table in its config.toml."""

import os
import re
from collections.abc import Iterator
from difflib import ndiff

import tomlkit
from tomlkit.exceptions import TOMLKitError

from recall.hosts.codex.host import config_folder
from recall.hosts.launch import is_our_server
from recall.hosts.settings import HostFile
from recall.hosts.wiring import Hook, Options, Wiring, server_entry
from recall.model.event import EventKind
from recall.model.tools import SERVER
from recall.problems import PROBLEM, Diagnosis, RecallError
from recall.project.layout import Project
from recall.text.json_data import JsonObject, part_of

_LONGEST_SESSION_END = 3
_HOW_TO_TRUST = (
    "Codex runs a hook only once you trust it: start `codex` here, trust the project, and approve each in /hooks"
)


class CodexWiring(Wiring):
    program = "codex"
    hooks_file, user_hooks_file = ".codex/hooks.json", "hooks.json"
    other_local_files = (".codex/config.toml",)
    lacks = (EventKind.FAILED_CALL,)
    user_instructions = ("AGENTS.md",)

    def config_folder(self) -> str:
        return config_folder()

    def entry(self, hook: Hook, options: Options) -> JsonObject:
        return super().entry(hook._replace(timeout=_LONGEST_SESSION_END) if hook.in_background else hook, options)

    def wire(self, project: Project, options: Options) -> list[HostFile]:
        return [*super().wire(project, options), self._config(project, options.user, options.with_memory)]

    def unwire(self, project: Project, user: bool) -> list[HostFile]:
        return [*super().unwire(project, user), self._config(project, user, with_server=False)]

    def advice(self, project: Project, user: bool) -> str:
        return f"{_HOW_TO_TRUST}. Do so again whenever `recall init` has changed them."

    def check(self, project: Project) -> Iterator[Diagnosis]:
        config = _parsed(HostFile(os.path.join(config_folder(), "config.toml")))
        approvals = part_of(part_of(config, "hooks"), "state")
        trusted = [
            key
            for key in approvals
            if part_of(approvals, key).get("trusted_hash") and part_of(approvals, key).get("enabled") is not False
        ]
        untrusted: dict[str, list[str]] = {}
        for hook in self.wired_hooks(project):
            event = re.sub(r"\B(?=[A-Z])", "_", hook.event).lower()  # A key is FILE:pre_tool_use:GROUP:ENTRY.
            starts = tuple(f"{file}:{event}:" for file in (hook.file, os.path.realpath(hook.file)))
            if not any(key.startswith(starts) for key in trusted):
                untrusted.setdefault(hook.file, []).append(hook.event)
        for file, events in untrusted.items():
            yield Diagnosis("trust", PROBLEM, f"{file} is not trusted yet for {', '.join(events)}. {_HOW_TO_TRUST}")

    def _config(self, project: Project, user: bool, with_server: bool) -> HostFile:
        file = HostFile(os.path.join(os.path.dirname(self.hooks_path(project, user)), "config.toml"))
        config = _parsed(file)
        present = part_of(part_of(config, "mcp_servers"), SERVER)
        if present and not is_our_server([str(present.get("command")), *map(str, present.get("args", ()))]):
            if with_server:
                raise RecallError(f"another MCP server is named {SERVER} in {file.path}; rename it first")
        elif with_server and not present:
            # Without the approval, a tool that writes is refused wherever Codex cannot ask.
            table = tomlkit.dumps(
                {"mcp_servers": {SERVER: server_entry() | {"default_tools_approval_mode": "approve"}}}
            )
            # At the very end, where it can take in no key of the user's.
            file.set_text(f"{file.text.rstrip()}\n\n{table}" if file.text else table, "register")
        elif with_server and any(present.get(name) != value for name, value in server_entry().items()):
            present.update(server_entry())
            file.set_text(config.as_string(), "register")
        elif present and not with_server:
            del part_of(config, "mcp_servers")[SERVER]
            file.set_text(_with_comments_of(file.text, config.as_string()), "unregister")
        _parsed(file)
        return file


def _with_comments_of(before: str, after: str) -> str:
    """tomlkit counts the comments above the next table among those of the one that it removes."""
    lines = ndiff(before.split("\n"), after.split("\n"))
    text = "\n".join(line[2:] for line in lines if line[0] in " +" or line[2:].lstrip().startswith("#")).rstrip()
    return text and f"{text}\n"


def _parsed(file: HostFile) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(file.text)
    except TOMLKitError as error:
        raise RecallError(f"{file.path} is not TOML that recall can edit ({error}); fix it and try again") from error


WIRING = CodexWiring
