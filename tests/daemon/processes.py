"""Looking at daemons from outside, and starting ones that are set up to fail."""

import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.world import wait_until

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it looks at processes through /proc")


def daemons_of(folder):
    """The pids of all that serve a home below the folder, whether they listen or not."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_a_daemon = b"recall.daemon.server" in (process / "cmdline").read_bytes()
            if is_a_daemon and f"RECALL_HOME={folder}/".encode() in (process / "environ").read_bytes():
                found.append(int(process.name))
    return found


def pid_of(world, **options):
    return world.cli_json("daemon", "status", **options)["pid"]


@contextmanager
def altered_daemon(world, code):
    """A daemon that runs the code before it serves."""
    (world.user_home / "state").mkdir(parents=True, exist_ok=True)
    boot = f"from recall.daemon import server\n{code}\nserver.serve()"
    variables = world.variables(RECALL_HOME=world.user_home)
    with subprocess.Popen([sys.executable, "-c", boot], env=variables, cwd=world.home) as process:
        try:
            wait_until(lambda: pid_of(world) == process.pid)
            yield process
        finally:
            process.kill()
