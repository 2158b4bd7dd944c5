"""Where a hook leaves word of what went wrong, for `recall doctor`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from recall.problems import HarmlessError, RecallError
from recall.project.state import State
from recall.session.journal import Journal, as_lines

FAULTS = Journal("faults", max_bytes=256 * 1024)


def record(state: State, where: str, error: BaseException) -> None:
    entry = {"where": where, "fault": describe(error), "harmless": isinstance(error, HarmlessError)}
    with suppress(OSError):  # `doctor` and the start of a session test the folder themselves.
        FAULTS.append(state, as_lines([entry | {"trace": _trace(error)}]))


@contextmanager
def recorded(state: State, where: str) -> Iterator[None]:
    """A step that may fail without taking the rest of the reply with it."""
    try:
        yield
    except Exception as error:
        record(state, where, error)


def describe(error: BaseException) -> str:
    """The message of an error that we did not foresee could quote the call, and with it a secret."""
    if isinstance(error, OSError):
        return error.strerror or str(error)
    return str(error) if isinstance(error, ImportError | RecallError) else f"unexpected {type(error).__name__}"


def _trace(error: BaseException) -> list[str]:
    frames, step = [], error.__traceback__
    while step:
        code = step.tb_frame.f_code
        frames.append(f"{os.path.basename(code.co_filename)}:{step.tb_lineno} {code.co_name}")
        step = step.tb_next
    return frames[-10:]
