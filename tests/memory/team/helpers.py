import os
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from recall.memory import open_memory
from recall.memory.store.selection import EVERYTHING
from recall.project.layout import Project
from tests.world import note_in

REMOTE = "https://example.com/team/shop.git"
INSTALL = [{"pattern": "npm install", "on": "command"}]


@contextmanager
def memory_of(world, url=None, **options):
    """With the URL "", on SQLite."""
    chosen = {} if url is None else {"RECALL_STORE_URL": url}
    with ExitStack() as stack:
        with patch.dict(os.environ, RECALL_HOME=str(world.user_home), **chosen):
            memory = stack.enter_context(open_memory(Project(str(world.project)), **options))
        yield memory


def contents(store):
    return sorted(card.content for card in store.each_card(EVERYTHING))


def refreshed(memory):
    memory.store.refresh()
    return memory.store.copy


def install_note(world, session, **options):
    return note_in(world.bash("npm install left-pad", session_id=session, options=options))
