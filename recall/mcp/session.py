"""What the server keeps from call to call. The store is not among it: each call opens that anew."""

from collections.abc import Iterator
from contextlib import contextmanager

from recall.homes import find_project
from recall.indexer import Indexer
from recall.memory.handle import Memory, open_memory
from recall.project.layout import Project
from recall.text.json_data import JsonObject


class ServerSession:
    def __init__(self) -> None:
        self.indexer = Indexer(self.project)
        self.keys: tuple[str, ...] = ()
        """Of the project that `memory_set_project` chose, if it did."""
        self.opening: JsonObject | None = None
        """What `session_start` answered."""
        self.has_begun = False
        """Whether a session or some research was started."""

    def project(self) -> Project:
        return find_project()

    @contextmanager
    def memory(self, chosen_project: bool = True) -> Iterator[Memory]:
        """So a store that was restored, or a server that is back, or a changed config, holds from the next call."""
        self.indexer.raise_unreported_damage()
        with open_memory(self.project()) as memory:
            if chosen_project and self.keys:
                memory.keys = self.keys
            self.indexer.lend_to(memory)
            yield memory
