"""Keeps the local copy of a team's cards fresh from a detached process, so that no hook waits for the network."""

import os
import time

from recall.matching.index_file import TEAM_COPY
from recall.project.detached import start_detached
from recall.project.homes import Project
from recall.project.state import State, digest

EVERY_SECONDS = 30
_DAY = 24 * 60 * 60
_STARTED, _FAILURE = "started", "failure"


def refresh_soon(project: Project, cards_file: str) -> None:
    """`cards_file` is `Location.file_for_hooks`. Costs a stat unless a refresh is due, and never raises."""
    if os.path.basename(cards_file) != TEAM_COPY + ".db":
        return
    state = _state_beside(cards_file)
    if not _is_due(state, _STARTED, EVERY_SECONDS):
        return
    try:
        state.write(_STARTED, b"\n")
        start_detached(__name__, "refresh", project.root, "", state.folder)
    except OSError:
        pass  # `recall store status` shows how old the copy is.


def last_failure(cards_file: str) -> str:
    """Why the last refresh in the background failed, or "" if the copy has been refreshed since."""
    return _state_beside(cards_file).read(_FAILURE).decode(errors="replace")


def forget_failure(cards_file: str) -> None:
    _state_beside(cards_file).remove(_FAILURE)


def refresh(root: str, clone: str = "") -> None:
    """The detached process. It gives up if another is at work."""
    from recall.memory.location import locate
    from recall.problems import RecallError
    from recall.project.config import load_config

    project = Project(root, clone)
    state = _state_beside(locate(project, load_config(project)[0]).file_for_hooks)
    with state.lock():
        try:
            _refresh_and_sink(project, state)
        except RecallError as error:
            state.replace(_FAILURE, str(error).encode(errors="replace"))


def _refresh_and_sink(project: Project, state: State) -> None:
    from recall.memory import open_memory, tiers

    with open_memory(project) as memory:
        memory.team_store().refresh()
        # The end of a session does this for SQLite, but a hook may not use the network.
        if _is_due(state, sunk := f"sunk-{digest(project.root)}", _DAY):
            tiers.sink_unused(memory)
            state.write(sunk, b"\n")


def _is_due(state: State, name: str, seconds: float) -> bool:
    return abs(time.time() - state.modified(name)) >= seconds


def _state_beside(cards_file: str) -> State:
    return State(os.path.join(os.path.dirname(cards_file), "refresh"))
