"""Whether the host would start our hooks, and whether they would answer."""

import os
import re
from collections.abc import Iterator
from importlib.machinery import PathFinder
from pathlib import Path

from recall.hosts.claude_code.files import config_folder
from recall.hosts.claude_code.settings import WiredHook
from recall.hosts.claude_code.wiring import HOOKS, LIBRARIES, Install, this_install
from recall.plugin.environment import FAILED, LOG, Environment
from recall.project.homes import Project
from recall.setup import trial
from recall.setup.findings import OK, PROBLEM, WARNING, Finding
from recall.setup.reach import Wiring

_FIRST_FOLDER_ARGUMENT = len(Install("", ()).arguments(""))


def check_wiring(project: Project, wiring: Wiring) -> Iterator[Finding]:
    for reason in wiring.unreadable:
        yield Finding("wiring", PROBLEM, reason)
    for settings in wiring.files:
        if settings.data.get("disableAllHooks") is True:
            yield Finding("wiring", PROBLEM, f'{settings.path} sets "disableAllHooks"; remove it to let hooks run')
    hooks = wiring.hooks
    if wiring.plugin:
        yield _check_plugin(wiring.plugin)
    elif not hooks:
        yield Finding("wiring", PROBLEM, "the hooks are not wired; run `recall init`")
    elif missing := [hook.event for hook in HOOKS if all(wired.event != hook.event for wired in hooks)]:
        yield Finding("wiring", PROBLEM, f"no hook is wired for {', '.join(missing)}; run `recall init`")
    for file, install in dict.fromkeys((hook.file, _install_of(hook, project)) for hook in hooks if not hook.server):
        yield _check_install(file, install)


def _check_plugin(id: str) -> Finding:
    environment = Environment(os.path.join(config_folder(), "plugins", "data", re.sub(r"[^\w-]", "-", id)))
    if os.path.exists(environment.path(FAILED)):
        return Finding("wiring", PROBLEM, f"the plugin could not install its libraries; see {environment.path(LOG)}")
    if not environment.python:
        return Finding("wiring", WARNING, "the plugin is not ready; it sets itself up once a session has started")
    return Finding("wiring", OK, f"the plugin {id} is ready, with the hooks and the MCP server")


def _install_of(hook: WiredHook, project: Project) -> Install:
    python, *folders = (
        word.replace("${CLAUDE_PROJECT_DIR}", project.root)
        for word in (hook.command, *hook.arguments[_FIRST_FOLDER_ARGUMENT:])
    )
    is_clone = any("main_in_clone" in word for word in hook.arguments)
    return Install(python, tuple(folders), "main_in_clone" if is_clone else "main")


def _check_install(file: str, install: Install) -> Finding:
    if missing := _missing_part(install):
        remedy = "Calls go ahead without lessons until you run `recall init` again"
        return Finding("wiring", PROBLEM, f"{file}: the install was moved or removed: {missing} is missing. {remedy}")
    if install.entry != "main":
        return Finding("wiring", OK, f"{file} runs the clone at {install.folders[0]}")
    # A settings file can come with a cloned repository, so only a command that we would have written is run.
    if install != this_install():
        other = f"{file} runs another install, at {install.folders[0]}"
        return Finding("wiring", WARNING, f"{other}; run `recall init` to use this one")
    if not _answers_a_trial_call(install):
        return Finding("wiring", PROBLEM, f"{file}: the hook did not answer a trial call; reinstall recall")
    return Finding("wiring", OK, f"{file} is wired, and the hook answers a trial call")


def _missing_part(install: Install) -> str:
    if not os.path.isfile(install.python):
        return f"the interpreter {install.python}"
    if not any(Path(folder, "recall", "hook.py").is_file() for folder in install.folders):
        return f"the package recall in {', '.join(install.folders)}"
    for library in LIBRARIES if install.python == this_install().python and install.entry == "main" else ():
        if not PathFinder.find_spec(library, list(install.folders)):
            return f"the library {library} in {', '.join(install.folders)}"
    return ""


def _answers_a_trial_call(install: Install) -> bool:
    command = [install.python, *install.arguments("pre_tool_use")]
    return trial.LESSON in trial.run(command, [trial.CALL]).stdout
