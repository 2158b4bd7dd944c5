"""Keeps `state/` bounded. The logs rotate by themselves."""

import time

from recall.project.state import CACHE_PREFIX, SESSIONS, State
from recall.session.record import LOCK_SUFFIX

MAX_AGE_DAYS = 30  # As long as the host keeps a session to resume.
MAX_SESSIONS = 1000
MAX_INDEX_FILES = 50
_DAY = 24 * 60 * 60


def remove_old_state(state: State) -> None:
    names = state.names()
    in_sessions = {f"{SESSIONS}/{name}" for name in state.names(SESSIONS)}
    locks = {
        name for name in in_sessions if name.endswith(LOCK_SUFFIX) and name.removesuffix(LOCK_SUFFIX) in in_sessions
    }
    for name in _keep_newest(state, list(in_sessions - locks), MAX_SESSIONS, MAX_AGE_DAYS):
        state.remove(name + LOCK_SUFFIX)
    _keep_newest(state, [name for name in names if name.startswith(CACHE_PREFIX)], MAX_INDEX_FILES, MAX_AGE_DAYS)
    _keep_newest(state, [name for name in names if name.endswith(".tmp")], len(names), days=1)


def _keep_newest(state: State, names: list[str], count: int, days: int) -> list[str]:
    """Returns those that went."""
    oldest_kept = time.time() - days * _DAY
    newest_first = sorted(((state.modified(name), name) for name in names), reverse=True)
    gone = [name for rank, (modified, name) in enumerate(newest_first) if rank >= count or modified < oldest_kept]
    for name in gone:
        state.remove(name)
    return gone
