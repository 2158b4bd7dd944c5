"""Keeps the local copy of a team's cards fresh from a detached process, so that no hook waits for the network."""

import os
import threading
import time

from recall import environment
from recall.project.detached import start_detached
from recall.project.layout import TEAM_COPY, Project
from recall.project.state import State

EVERY_SECONDS = 30
_STARTED, FAILURE = "started", "failure"


def refresh_soon(project: Project, cards_file: str) -> None:
    """`cards_file` is `Location.file_for_hooks`. Costs a stat unless a refresh is due, and never raises."""
    if os.path.basename(cards_file) != TEAM_COPY + ".db":
        return
    state = state_beside(cards_file)
    if not is_due(state, _STARTED, EVERY_SECONDS):
        return
    try:
        state.write(_STARTED, b"\n")
        variables = {**environment.variables(), "RECALL_HOME": project.user_home.folder}
        process = start_detached("recall.memory.team_upkeep", "refresh", project.root, variables=variables)
        threading.Thread(target=process.wait, daemon=True).start()  # Else it would stay behind as the daemon's zombie.
    except OSError:
        pass  # `recall store status` shows how old the copy is.


def last_failure(cards_file: str) -> str:
    """Why the last refresh in the background failed, or "" if the copy has been refreshed since."""
    return state_beside(cards_file).read(FAILURE).decode(errors="replace")


def forget_failure(cards_file: str) -> None:
    state_beside(cards_file).remove(FAILURE)


def is_due(state: State, name: str, seconds: float) -> bool:
    return abs(time.time() - state.modified(name)) >= seconds


def state_beside(cards_file: str) -> State:
    return State(os.path.join(os.path.dirname(cards_file), "refresh"))
