"""When each host last sent each kind of event, and which way it was answered. `doctor` reads these marks."""

from contextlib import suppress

from recall.hosts.registry import DEFAULT
from recall.project.state import State


def mark_call(state: State, host: str, kind: str, way: str = "\n") -> None:
    with suppress(OSError):  # `doctor` and the start of a session test the folder themselves.
        state.write(_name(host, kind), way.encode())


def last_call(state: State, host: str, kind: str) -> float:
    """The time, or 0."""
    return state.modified(_name(host, kind))


def last_way(state: State, host: str, kind: str) -> str:
    return state.read(_name(host, kind)).decode(errors="replace").strip()


def _name(host: str, kind: str) -> str:
    return f"last-{kind}" if host == DEFAULT else f"last-{kind}-{host}"
