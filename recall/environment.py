"""The variables and the working folder of whoever is being served.

The daemon answers many sessions at once, so its own `os.environ` and folder mean nothing. All code asks here instead,
which `make lint` enforces.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar

_caller: ContextVar[tuple[Mapping[str, str], str]] = ContextVar("caller", default=(os.environ, ""))


@contextmanager
def on_behalf_of(variables: Mapping[str, str], folder: str) -> Iterator[None]:
    """Within the block, this thread sees the environment of another process."""
    token = _caller.set((variables, folder))
    try:
        yield
    finally:
        _caller.reset(token)


def variables() -> Mapping[str, str]:
    return _caller.get()[0]


def variable(name: str) -> str:
    """The value of an environment variable, or "" if it is not set."""
    return variables().get(name, "")


def working_folder() -> str:
    """The root of the file system stands in for one that has been deleted."""
    with suppress(FileNotFoundError):
        return _caller.get()[1] or os.getcwd()
    return os.sep


def full_path(path: str) -> str:
    return os.path.abspath(path if os.path.isabs(path) else os.path.join(working_folder(), path))


def expand_user(path: str) -> str:
    if os.name == "posix" and path[:2] in ("~", "~/") and (home := variable("HOME")):
        return home.rstrip("/") + path[1:] or "/"
    return os.path.expanduser(path)


def folder_from(name: str, default: str) -> str:
    """The folder that a variable names."""
    return full_path(expand_user(variable(name) or default))
