"""Copilot CLI's hooks, in a file of our own, and our entry among its MCP servers."""

import os
import re
from collections.abc import Iterator

from recall.hosts.copilot.host import config_folder
from recall.hosts.payloads import end_of_file
from recall.hosts.settings import HostFile, Settings
from recall.hosts.wiring import Options, Wiring, put_server, server_entry
from recall.problems import PROBLEM, Diagnosis
from recall.project.layout import Project
from recall.text.json_data import json_in

_HOW_TO_TRUST = "Copilot CLI runs a project's hooks only in a trusted folder: start `copilot` here, and let it remember"


class CopilotWiring(Wiring):
    program = "copilot"
    hooks_file, user_hooks_file = ".github/hooks/recall.json", "hooks/recall.json"
    other_local_files = (".github/mcp.json",)
    instructions = (".github/copilot-instructions.md", ".github/instructions/**/*.instructions.md")
    user_instructions = ("copilot-instructions.md",)

    def config_folder(self) -> str:
        return config_folder()

    def wire(self, project: Project, options: Options) -> list[HostFile]:
        hooks, servers = Settings(self.hooks_path(project, options.user)), self._servers(project, options.user)
        hooks.data.setdefault("version", 1)
        hooks.wire(self.groups(options))
        put_server(
            servers, "mcpServers", {"type": "local", **server_entry(), "tools": ["*"]} if options.with_memory else None
        )
        return [hooks, servers]

    def unwire(self, project: Project, user: bool) -> list[HostFile]:
        hooks, servers = Settings(self.hooks_path(project, user)), self._servers(project, user)
        hooks.unwire()
        if hooks.is_changed and list(hooks.data) == ["version"]:
            hooks.data.clear()
        put_server(servers, "mcpServers", None)
        return [hooks, servers]

    def advice(self, project: Project, user: bool) -> str:
        return "" if user else f"{_HOW_TO_TRUST}."

    def check(self, project: Project) -> Iterator[Diagnosis]:
        is_for_the_user = any(hook.file == self.hooks_path(project, True) for hook in self.wired_hooks(project))
        text = end_of_file(os.path.join(config_folder(), "config.json"), 1 << 20)
        folders = json_in(re.sub(r"(?m)^\s*//.*", "", text)).get("trustedFolders") or []
        root = os.path.join(os.path.realpath(project.root), "")
        if not (is_for_the_user or any(root.startswith(os.path.join(str(folder), "")) for folder in folders)):
            yield Diagnosis("trust", PROBLEM, f"{project.root} is not trusted yet. {_HOW_TO_TRUST}")

    def _servers(self, project: Project, user: bool) -> Settings:
        """Not `.mcp.json`, which Claude Code reads too."""
        return Settings(
            os.path.join(config_folder(), "mcp-config.json")
            if user
            else os.path.join(project.root, ".github", "mcp.json")
        )


WIRING = CopilotWiring
