"""Where a hook leaves word of what went wrong, for `recall doctor`."""

import os

from recall.hosts.base import PayloadError
from recall.matching.index import DamagedIndexError
from recall.project.state import State
from recall.session.audit import Journal

FAULTS = Journal("faults", max_bytes=256 * 1024)
# The message of any other error could quote the call, and with it a secret.
_SAFE_TO_QUOTE = (DamagedIndexError, ImportError, PayloadError)


def record(state: State, where: str, error: BaseException) -> None:
    harmless = isinstance(error, DamagedIndexError | PayloadError)
    try:
        FAULTS.append(state, [{"where": where, "fault": describe(error), "harmless": harmless, "trace": _trace(error)}])
    except OSError:
        pass  # `doctor` and the start of a session test the folder themselves.


def describe(error: BaseException) -> str:
    if isinstance(error, OSError):
        return error.strerror or str(error)
    from recall.problems import RecallError

    return str(error) if isinstance(error, (*_SAFE_TO_QUOTE, RecallError)) else f"unexpected {type(error).__name__}"


def _trace(error: BaseException) -> list[str]:
    frames, step = [], error.__traceback__
    while step:
        code = step.tb_frame.f_code
        frames.append(f"{os.path.basename(code.co_filename)}:{step.tb_lineno} {code.co_name}")
        step = step.tb_next
    return frames[-10:]


class recorded:
    """A step that may fail without taking the rest of the reply with it. `contextlib` is slow to import."""

    def __init__(self, state: State, where: str) -> None:
        self._state, self._where = state, where

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, Exception):
            record(self._state, self._where, error)
        return isinstance(error, Exception)
