"""Starts the installer where it is needed, and says so. Nothing here waits for it."""

import json
import os
import shlex
import shutil
import subprocess
import sys

from recall.plugin.environment import FAILED, LOG, ROOT, Environment

_INSTALL = "import sys; sys.path.insert(0, sys.argv[1]); from recall.plugin.installer import main; main()"
_OLDEST, _NEWEST_SOUGHT = 11, 19


def ensure_installed(environment: Environment, hook: str) -> bool:
    """Whether the libraries are there. An environment that an update has outdated serves until it is renewed."""
    starts = hook == "session_start" and not _is_off()
    message = start_installer(environment) if starts and not environment.is_current() else ""
    if environment.python:
        _put_the_command_on_the_path(environment)
        return True
    sys.stdin.buffer.read()
    if hook != "pre_compact":
        print(json.dumps({"systemMessage": message} if message else {}), flush=True)
    return False


def start_installer(environment: Environment) -> str:
    """Returns what to tell the user."""
    python = _new_enough_python()
    if not python:
        return f"recall is not ready: it needs Python 3.{_OLDEST} or newer on the path. Install it, then start again"
    has_failed = os.path.exists(environment.path(FAILED))
    os.makedirs(environment.folder, exist_ok=True)
    # In a session of its own, with no pipe of the host's, so that it neither holds the host up nor dies with it.
    nowhere = subprocess.DEVNULL
    command = [python, "-I", "-c", _INSTALL, ROOT]
    subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, cwd=ROOT, start_new_session=True)
    if has_failed:
        return f"recall is not ready: setting it up failed, and is being tried again. See {environment.path(LOG)}"
    return (
        "recall is not ready yet: it is setting itself up in the background. "
        "Lessons fire in about a minute, and the memory tools come with the next session"
    )


def _is_off() -> bool:
    return any(
        os.environ.get(name, "").lower() in ("1", "true", "yes") for name in ("RECALL_OFF", "OPENCLAW_RECALL_OFF")
    )


def _new_enough_python() -> "str | None":
    if sys.version_info.minor >= _OLDEST:
        return sys.executable
    names = (f"python3.{minor}" for minor in range(_OLDEST, _NEWEST_SOUGHT + 1))
    found = filter(None, map(shutil.which, names))
    # A version manager leaves a shim for a Python that is installed but not selected, and that shim fails.
    return next((path for path in found if not subprocess.run([path, "-V"], capture_output=True).returncode), None)


def _put_the_command_on_the_path(environment: Environment) -> None:
    """For the agent's shell, where the skills use it. A `recall` of the user's own comes first."""
    folder, script = environment.path("bin"), f'#!/bin/sh\nexec {shlex.join(environment.command())} "$@"\n'
    try:
        if environment.read("bin/recall") != script:
            os.makedirs(folder, exist_ok=True)
            with open(os.path.join(folder, "recall"), "wb") as file:
                file.write(os.fsencode(script))
            os.chmod(file.name, 0o755)
        if os.environ.get("CLAUDE_ENV_FILE"):
            with open(os.environ["CLAUDE_ENV_FILE"], "ab") as settings:
                settings.write(os.fsencode(f'export PATH="$PATH":{shlex.quote(folder)}\n'))
    except OSError:
        pass  # The hooks matter more than the command.
