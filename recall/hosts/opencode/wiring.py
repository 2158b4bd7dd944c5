"""OpenCode has no command hooks, so ours are started by a plugin. Its MCP entry goes in opencode.json."""

import json
import os
import re
from pathlib import Path

from recall.environment import folder_from
from recall.hosts.launch import MARK, server_command, this_install
from recall.hosts.settings import HostFile, Settings, WiredHook
from recall.hosts.wiring import Options, Wiring, put_server
from recall.model.event import EventKind
from recall.problems import RecallError
from recall.project.layout import Project
from recall.text.json_data import json_in

_HOOKS_LINE = re.compile(r"^const HOOKS = (.*)$", re.MULTILINE)


class OpenCodeWiring(Wiring):
    program = "opencode"
    hooks_file, user_hooks_file = ".opencode/plugins/recall.js", "plugins/recall.js"
    other_local_files = (".opencode/opencode.json",)
    lacks = (EventKind.SUBAGENT_STOP, EventKind.SESSION_END)
    trial_call = {"input": {"tool": "bash"}, "output": {"args": {"command": "trial --call"}}}  # noqa: RUF012
    user_instructions = ("AGENTS.md",)

    def config_folder(self) -> str:
        return os.path.join(folder_from("XDG_CONFIG_HOME", "~/.config"), "opencode")

    def wire(self, project: Project, options: Options) -> list[HostFile]:
        plugin, config, install = (
            HostFile(self.hooks_path(project, options.user)),
            self._config(project, options.user),
            this_install(),
        )
        if plugin.text and MARK not in plugin.text:
            raise RecallError(f"{plugin.path} is not recall's plugin; rename it first")
        hooks = {
            hook.script: [hook.timeout, install.python, *install.arguments(self.hook_word(hook.script, options.user))]
            for hook in reversed(self.hooks())
        }
        template = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
        plugin.set_text(_HOOKS_LINE.sub(lambda _: f"const HOOKS = {json.dumps(hooks)}", template), "wire")
        put_server(config, "mcp", {"type": "local", "command": server_command()} if options.with_memory else None)
        return [plugin, config]

    def unwire(self, project: Project, user: bool) -> list[HostFile]:
        plugin, config = HostFile(self.hooks_path(project, user)), self._config(project, user)
        if MARK in plugin.text:
            plugin.set_text("", "unwire")
        put_server(config, "mcp", None)
        if config.is_changed and list(config.data) == ["$schema"]:  # OpenCode adds that to any config it reads.
            config.data.clear()
        return [plugin, config]

    def wired_hooks(self, project: Project) -> list[WiredHook]:
        wired = []
        for path in (self.hooks_path(project, user) for user in (False, True)):
            line = _HOOKS_LINE.search(HostFile(path).text)
            scripts = json_in(line[1] if line else "")
            for hook in self.hooks():
                if isinstance(words := scripts.get(hook.script), list) and len(words) > 2:
                    wired.append(WiredHook(path, hook.event, "", str(words[1]), list(map(str, words[2:]))))
        return wired

    def _config(self, project: Project, user: bool) -> Settings:
        """Not the one at the project's root, which a team commits."""
        return Settings(os.path.join(os.path.dirname(os.path.dirname(self.hooks_path(project, user))), "opencode.json"))


WIRING = OpenCodeWiring
