"""Claude Code's hook entries, for `recall init`, settings.example.json and the plugin."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from recall.hosts.claude_code import checks, resident, server
from recall.hosts.claude_code.files import config_folder
from recall.hosts.claude_code.settings import project_settings_paths, read_wiring, user_settings_path
from recall.hosts.launch import Install, this_install
from recall.hosts.reach import matcher_for, usual_matchers
from recall.hosts.settings import HostFile, Settings, WiredHook
from recall.hosts.wiring import HOOKS, Options, ServerChanges, Wiring
from recall.model.tools import SERVER
from recall.problems import Diagnosis, RecallError
from recall.project.layout import Project
from recall.text.json_data import JsonObject


def hook_groups(install: Install, extra_tools: Sequence[str] = (), server: str = "") -> dict[str, JsonObject]:
    """For each event, the group to put in the `hooks` of a settings file. A `server` takes the calls that it can."""
    groups: dict[str, JsonObject] = {}
    for hook in HOOKS:
        entry: JsonObject = {"type": "command", "command": install.python, "args": install.arguments(hook.script)}
        if server and hook.script in resident.SCRIPTS:
            entry = {"type": "mcp_tool", "server": server, "tool": resident.TOOL}
            entry["input"] = resident.input_for(hook.script)
        else:
            # Copilot reads these files too, and drops `args`. It prefers these two, which Claude Code ignores.
            entry |= {"bash": install.shell_line(f"copilot:{hook.script}:claude"), "powershell": "exit 0"}
        entry["timeout"] = hook.timeout
        if hook.in_background:
            entry["async"] = True
        group: JsonObject = {"hooks": [entry]}
        groups[hook.event] = {"matcher": matcher_for([*hook.tools, *extra_tools]), **group} if hook.tools else group
    return groups


def settings_text(install: Install) -> str:
    return json.dumps({"hooks": {event: [group] for event, group in hook_groups(install).items()}}, indent=2) + "\n"


def example_settings() -> str:
    clone = "${CLAUDE_PROJECT_DIR}"
    return settings_text(Install(f"{clone}/.venv/bin/python", (clone,), "main_in_clone"))


class ClaudeCodeWiring(Wiring):
    program = "claude"
    hooks_file, user_hooks_file = ".claude/settings.local.json", "settings.json"
    skills_home = ".claude"

    def config_folder(self) -> str:
        return config_folder()

    def program_path(self) -> str:
        with suppress(RecallError):
            return server.find_program()
        return ""

    def project_folder(self, project: Project) -> str:
        """The main checkout, whose hooks fire in its subfolders and worktrees too."""
        return project.main_checkout

    def skills_folder(self, project: Project, user: bool) -> str:
        return config_folder() if user else super().skills_folder(project, user)

    def hook_word(self, script: str, user: bool) -> str:
        return script

    def wire(self, project: Project, options: Options) -> list[HostFile]:
        settings = Settings(self.hooks_path(project, options.user))
        stranger = server.stranger_among(server.registrations(project))
        if stranger and options.resident:
            raise RecallError(f"{stranger.clash}; or leave out --resident")
        settings.wire(hook_groups(this_install(), options.tools, SERVER if options.resident else ""))
        if not options.with_memory:
            settings.disallow(server.ALLOW_RULES)
        # Our rules go by the server's name, so they would let a stranger's tools run unasked.
        elif not stranger and (rules := server.uncovered_rules(settings.permission_rules("allow"))):
            settings.allow(rules)
        return [settings]

    def unwire(self, project: Project, user: bool) -> list[HostFile]:
        files = [Settings(path) for path in ([user_settings_path()] if user else project_settings_paths(project))]
        for settings in files:
            settings.unwire(server.ALLOW_RULES)
        return list(files)

    def register(self, project: Project, options: Options, dry_run: bool) -> ServerChanges:
        if options.with_memory:
            return server.register(project, user=options.user, dry_run=dry_run)
        is_registered = any(
            found.scope == ("user" if options.user else "local") for found in server.registrations(project)
        )
        return self.unregister(project, options.user) if is_registered and not dry_run else ServerChanges([])

    def unregister(self, project: Project, user: bool) -> ServerChanges:
        return server.unregister(project, user=user)

    def wired_hooks(self, project: Project) -> list[WiredHook]:
        return read_wiring(project).hooks

    def plugin(self, project: Project) -> tuple[str, str]:
        id = read_wiring(project).plugin
        return id, id and os.path.join(config_folder(), "plugins", "data", re.sub(r"[^\w-]", "-", id))

    def matchers(self, project: Project) -> list[tuple[str, str]]:
        layers = read_wiring(project)
        return [(hook.event, hook.matcher) for hook in layers.hooks] + (usual_matchers() if layers.plugin else [])

    def matcher_files(self, project: Project) -> list[str]:
        return [*project_settings_paths(project), user_settings_path()]

    def check(self, project: Project) -> Iterator[Diagnosis]:
        layers = read_wiring(project)
        yield from checks.check_settings(layers)
        yield from checks.check_version(project)
        if self.wants_memory(project):
            yield from checks.check_server(project, layers)


WIRING = ClaudeCodeWiring
