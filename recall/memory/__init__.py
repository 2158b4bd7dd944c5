"""The memory store as a library: `open_memory`, `save` and `search`."""

from importlib import import_module
from typing import Any

_HOMES = {"open_memory": "handle", "save": "write.saving", "search": "retrieval.ranking"}


def __getattr__(name: str) -> Any:
    """On first use, since `save` loads pydantic and the rule engine, which would double the time of a search."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
