"""Keeps `state/` bounded. The logs rotate by themselves."""

import time

from recall.matching import index_file
from recall.project.state import SESSIONS, State

MAX_AGE_DAYS = 30  # As long as the host keeps a session to resume.
MAX_SESSION_FILES = 2000
MAX_INDEX_FILES = 50
_DAY = 24 * 60 * 60


def remove_old_state(state: State) -> None:
    names = state.names()
    _keep_newest(state, [f"{SESSIONS}/{name}" for name in state.names(SESSIONS)], MAX_SESSION_FILES, MAX_AGE_DAYS)
    _keep_newest(state, [name for name in names if name.startswith(index_file.PREFIX)], MAX_INDEX_FILES, MAX_AGE_DAYS)
    _keep_newest(state, [name for name in names if name.endswith(".tmp")], len(names), days=1)


def _keep_newest(state: State, names: list[str], count: int, days: int) -> None:
    oldest_kept = time.time() - days * _DAY
    for rank, (modified, name) in enumerate(sorted(((state.modified(name), name) for name in names), reverse=True)):
        if rank >= count or modified < oldest_kept:
            state.remove(name)
