"""The files that are in the knowledge base: listing, searching and removing them."""

import os
from typing import NamedTuple

from recall import environment
from recall.memory.card import GLOBAL, KNOWLEDGE
from recall.memory.handle import Memory
from recall.memory.retrieval.ranking import Found, search
from recall.memory.store.selection import Selection
from recall.problems import RecallError
from recall.project.files import shown_path


class Document(NamedTuple):
    path: str
    pieces: int
    stale: bool
    """The file has changed or gone since it was ingested."""


def search_knowledge(memory: Memory, query: str, limit: int = 10, project: str | None = None) -> Found:
    return search(memory, query, memory.scope(project)._replace(tiers=[KNOWLEDGE]), limit)


def list_documents(memory: Memory) -> list[Document]:
    counts = memory.store.counts_by("source_path", pieces_of(memory))
    return [Document(source, count, _is_stale(memory, source)) for source, count in counts.items()]


def remove_documents(memory: Memory, path: str) -> list[str]:
    """Forget a file, or every file under a folder, and return their paths. The files themselves are not touched."""
    if not (sources := sources_under(memory, whole_path(memory, path))):
        raise RecallError("nothing was ingested from there; `recall kb list` shows the paths")
    for source in sources:
        with memory.writing():
            memory.store.remove(memory.store.ids(pieces_of(memory, source)))
    return sources


def pieces_of(memory: Memory, source: str | None = None) -> Selection:
    return Selection(projects=(*memory.keys, GLOBAL), statuses=None, tiers=[KNOWLEDGE], source_path=source)


def sources_under(memory: Memory, path: str) -> list[str]:
    prefix, root = os.path.join(os.path.realpath(path), ""), os.path.realpath(memory.project.root)
    sources = memory.store.counts_by("source_path", pieces_of(memory))
    return [source for source in sources if (os.path.normpath(os.path.join(root, source)) + os.sep).startswith(prefix)]


def whole_path(memory: Memory, path: str) -> str:
    """A relative path starts at the project's root."""
    if not path.strip() or not path.isprintable():
        raise RecallError("give the path of a file or a folder")
    return os.path.normpath(os.path.join(memory.project.root, environment.expand_user(path)))


def source_name(memory: Memory, real_path: str) -> str:
    return shown_path(real_path, os.path.realpath(memory.project.root))


def _is_stale(memory: Memory, source: str) -> bool:
    pieces = memory.store.cards(pieces_of(memory, source), limit=1)
    return any(memory.as_of_now(piece).status == "stale" for piece in pieces)
