"""Starting the daemon, finding it and stopping it."""

import os
import sys
import time
from contextlib import closing, suppress

from recall import environment
from recall.hook import connect, daemon_address, kill_daemon, peer_pid
from recall.project.detached import start_detached
from recall.project.state import State

_START_SECONDS = 2
# It outlives the session that starts it, so it keeps only what Python and `daemon_address` need.
_KEPT_VARIABLES = ("HOME", "PATH", "LANG", "LC_", "LD_LIBRARY_PATH", "DYLD_")


def start() -> None:
    """Return once it listens, so that the next call finds it. Of many sessions that start at once, one starts it."""
    folder = environment.full_path(daemon_address()[0])
    state = State(os.path.realpath(folder))
    with suppress(OSError), state.lock(".starting", wait=0):
        if running_pid() is None:
            kept = {name: value for name, value in environment.variables().items() if name.startswith(_KEPT_VARIABLES)}
            process = start_detached(
                "recall.daemon.server", "serve", variables=kept | {"RECALL_HOME": os.path.dirname(folder)}
            )
            deadline = time.monotonic() + _START_SECONDS
            while running_pid() is None and process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.01)


def running_pid() -> int | None:
    if sys.platform == "win32" or not (connection := connect()):
        return None
    with closing(connection):
        return peer_pid(connection)
