"""The real Codex, Gemini CLI, Copilot CLI and OpenCode, each with a scratch home, a made-up key and no network."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.real_host.conftest import ISOLATED, why_not
from tests.world import CLONE, write

PROGRAMS = CLONE / ".host/others/node_modules/.bin"


class RealHost:
    environment: dict

    def __init__(self, world):
        self.world, self.name = world, type(self).__name__.lower()
        self.program = PROGRAMS / self.name

    def run(self, *calls, prompt="Go on.", command=None):
        """What the model was told before each of its turns. A call that is None ends a turn."""
        usual = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.world.home),
            "PWD": str(self.world.project),
            "LANG": "C.UTF-8",
        }
        job = {"command": command or [str(self.program), *self.arguments(), prompt], "calls": calls}
        job["environment"] = usual | self.environment
        runner = [*ISOLATED, sys.executable, Path(__file__).with_name("scripted_model.py")]
        return json.loads(subprocess.check_output(runner, input=json.dumps(job).encode(), cwd=self.world.project))


class Codex(RealHost):
    environment = {"MADE_UP_KEY": "made-up"}  # noqa: RUF012

    def arguments(self):
        (self.world.home / ".codex").mkdir(exist_ok=True)
        provider = 'model_providers.own={name="own",base_url="ADDRESS/v1",env_key="MADE_UP_KEY"}'
        off = [
            "check_for_update_on_startup",
            "analytics.enabled",
            "features.apps",
            "features.plugins",
            "features.daemon_auto_start",
        ]
        settings = [provider, 'model_provider="own"', *(f"{name}=false" for name in off)]
        if (config := self.world.project / ".codex/config.toml").exists():
            write(config, config.read_text() + "required = true\n")  # Else a model this quick calls it too early.
        trust = ["--trust", "--dangerously-bypass-hook-trust"]
        return ["exec", "--sandbox=workspace-write", "--model=gpt-5.5", *trust, *(f"-c{line}" for line in settings)]

    def shell(self, command):
        return {"name": "exec_command", "input": {"cmd": command}}

    def create(self, path):
        return {"name": "apply_patch", "input": f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n"}

    def mcp(self, tool, **arguments):
        return {"namespace": "mcp__recall", "name": tool, "input": arguments}


class Gemini(RealHost):
    environment = {  # noqa: RUF012
        "GOOGLE_GEMINI_BASE_URL": "ADDRESS",
        "GEMINI_API_KEY": "made-up",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }

    def arguments(self):
        settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "general": {"enableAutoUpdate": False}}
        write(
            self.world.home / ".gemini/settings.json",
            json.dumps(settings | {"privacy": {"usageStatisticsEnabled": False}}),
        )
        return ["--model=gemini-2.5-pro", "--approval-mode=yolo", "--prompt"]

    def shell(self, command):
        return {"name": "run_shell_command", "input": {"command": command}}

    def create(self, path):
        return {"name": "write_file", "input": {"file_path": path, "content": "x"}}

    def mcp(self, tool, **arguments):
        return {"name": f"mcp_recall_{tool}", "input": arguments}


class Copilot(RealHost):
    environment = {  # noqa: RUF012
        "COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false", "COPILOT_ALLOW_ALL": "true", "COPILOT_MODEL": "none",
        "COPILOT_PROVIDER_BASE_URL": "ADDRESS/v1", "COPILOT_PROVIDER_API_KEY": "made-up",
    }  # fmt: skip

    def arguments(self):
        return ["--allow-all-tools", "--prompt"]

    def shell(self, command, **more):
        return {"name": "bash", "input": {"command": command, "description": "A command", **more}}

    def create(self, path):
        return {"name": "create", "input": {"path": str(self.world.project / path), "file_text": "x"}}

    def mcp(self, tool, **arguments):
        return {"name": f"recall-{tool}", "input": arguments}

    def subagent(self, prompt):
        details = {"description": "A task", "name": "helper", "mode": "sync"}
        return {"name": "task", "input": {"agent_type": "general-purpose", "prompt": prompt, **details}}


class OpenCode(RealHost):
    @property
    def environment(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": "ADDRESS/v1", "apiKey": "made-up"},
            "models": {"none": {}},
        }
        config = {
            "autoupdate": False,
            "share": "disabled",
            "enabled_providers": ["own"],
            "model": "own/none",
            "provider": {"own": provider},
        }
        off = {
            f"OPENCODE_DISABLE_{name}": "1"
            for name in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        }
        return off | {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true"}

    def arguments(self):
        return ["run"]

    def shell(self, command):
        return {"name": "bash", "input": {"command": command}}

    def create(self, path):
        return {"name": "write", "input": {"filePath": str(self.world.project / path), "content": "x"}}

    def mcp(self, tool, **arguments):
        return {"name": f"recall_{tool}", "input": arguments}

    def subagent(self, prompt):
        return {"name": "task", "input": {"subagent_type": "general", "prompt": prompt, "description": "A task"}}


def installed(kind, world):
    host = kind(world)
    reason = why_not(True) if host.program.exists() else f"{host.name} is not in .host/; `make hosts` installs it"
    if reason:
        (pytest.fail if os.environ.get("RECALL_REQUIRE_OTHER_HOSTS") else pytest.skip)(reason)
    del world.environment["CLAUDE_PROJECT_DIR"]
    return host


@pytest.fixture(params=[Codex, Gemini, Copilot, OpenCode], ids=lambda kind: kind.__name__.lower())
def host(request, world):
    return installed(request.param, world)


@pytest.fixture
def copilot(world):
    return installed(Copilot, world)


@pytest.fixture
def codex(world):
    return installed(Codex, world)


@pytest.fixture
def opencode(world):
    return installed(OpenCode, world)
