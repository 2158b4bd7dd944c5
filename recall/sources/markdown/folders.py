"""A bounded walk through a project's folders, which notes how each was so that a later session sees a change."""

import os
from collections import deque
from collections.abc import Iterator
from itertools import islice

from recall import environment
from recall.engine.globs import name_matches
from recall.hosts.instructions import HIDDEN_FOLDERS
from recall.project.layout import stays_inside
from recall.project.stamps import stamp_of
from recall.sources.distinctive import word_set

_MAX_ENTRIES = 2000
_HIDDEN_BUT_WRITTEN_BY_HAND = {*HIDDEN_FOLDERS, ".learnings", ".agent", ".agents", ".ai", ".planning"}
_NOT_ITS_OWN = word_set(
    "node_modules vendor vendored third_party third-party external deps dist build target out venv env "
    "site-packages __pycache__ coverage pods worktrees fixtures testdata templates template examples samples assets "
    "skills"
)


def entries_in(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(islice(entries, _MAX_ENTRIES), key=lambda entry: entry.name)
    except OSError:
        return []


def files_below(root: str, max_folders: int) -> Iterator[str]:
    """Paths from the root, the shallowest first. It follows no link and enters no other repository."""
    waiting = deque([""])
    for _ in range(max_folders):
        if not waiting:
            return
        folder = waiting.popleft()
        entries = entries_in(os.path.join(root, folder))
        if folder and any(entry.name in (".git", "pyvenv.cfg") for entry in entries):
            continue
        for entry in entries:
            if entry.is_file(follow_symlinks=False):
                yield folder + entry.name
            elif entry.is_dir(follow_symlinks=False) and _is_its_own(entry.name):
                waiting.append(f"{folder}{entry.name}/")


def is_a_project(root: str) -> bool:
    """A session started in the user's home, or in any other loose folder, must not comb through what is below."""
    is_marked = any(os.path.exists(os.path.join(root, mark)) for mark in (".git", ".recall"))
    return is_marked and os.path.realpath(root) != os.path.realpath(environment.expand_user("~"))


def _is_its_own(name: str) -> bool:
    return name in _HIDDEN_BUT_WRITTEN_BY_HAND or not (name.startswith(".") or name.lower() in _NOT_ITS_OWN)


_FOLDERS_PER_GLOB = 200


class WatchedPaths:
    def __init__(self) -> None:
        self.states: dict[str, str] = {}
        """What `stamp_of` said of each path before it was read."""

    def add(self, path: str) -> None:
        self.states.setdefault(path, stamp_of(path))

    def entries(self, folder: str, boundary: str) -> list[os.DirEntry[str]]:
        self.add(folder := os.path.normpath(folder))
        return entries_in(folder) if stays_inside(folder, boundary) else []

    def files_matching(self, glob: str, root: str, boundary: str | None = None) -> Iterator[str]:
        """Only the folders that the glob leads through are looked into. A folder stands for all that is below it."""
        waiting = deque([("", glob.strip("/").split("/"))])
        for _ in range(_FOLDERS_PER_GLOB):
            if not waiting:
                return
            folder, (first, *rest) = waiting.popleft()
            if first == "**":
                waiting.append((folder, rest or ["*"]))
            for name in self._names(os.path.join(root, folder), first, root if boundary is None else boundary):
                is_a_folder = os.path.isdir(path := os.path.join(root, folder, name))
                if first == "**":
                    if is_a_folder and not (name.startswith((".", "node_modules")) or os.path.islink(path)):
                        waiting.append((f"{folder}{name}/", [first, *rest]))
                elif is_a_folder and (rest or first != "*"):
                    waiting.append((f"{folder}{name}/", rest or ["**"]))
                elif not (is_a_folder or rest):
                    yield folder + name

    def _names(self, folder: str, glob: str, boundary: str) -> list[str]:
        """A plain name is watched alone, as a folder such as a host's own changes in every session."""
        if not set(glob).isdisjoint("*?[{\\"):
            return [entry.name for entry in self.entries(folder, boundary) if name_matches(glob, entry.name)]
        if not os.path.isdir(path := os.path.normpath(os.path.join(folder, glob))):
            self.add(path)
        return [glob] if glob != "." and os.path.lexists(path) and stays_inside(folder, boundary) else []
