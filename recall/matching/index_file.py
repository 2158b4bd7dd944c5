"""The compiled index in `state/`: whether it is still true to the rule files, and how to open it."""

import os

from recall import __version__, environment
from recall.matching.index import MAGIC, DamagedIndexError, Index
from recall.project import HOME_NAME, PACKAGE, Project
from recall.project.state import digest

PREFIX = "index-"
STORE_URL_VARIABLE = "RECALL_STORE_URL"
OWN_STORE, TEAM_COPY, TRIGGERS_SUFFIX = "memory", "team", ".triggers"


def file_name(project: Project) -> str:
    """One index for each project and install, as many can share the user's state."""
    return f"{PREFIX}{digest(project.root, PACKAGE, MAGIC.hex())}.bin"


def stamp(project: Project) -> str:
    """Changes whenever a rule file, a config or the triggers of a store do.

    Inode numbers and change times cannot be committed, so an index that came with a repository is never trusted.
    """
    watched = [os.path.join(PACKAGE, "matching", "shell", "programs.json")]
    for home in project.homes:
        watched += (home.config_file, *home.rule_files())
    stores = [(project.user_home.folder, OWN_STORE), (project.user_home.folder, TEAM_COPY)]
    stores.append((f"{project.main_checkout}/{HOME_NAME}", OWN_STORE))
    watched += (f"{folder}/{name}{TRIGGERS_SUFFIX}" for folder, name in stores)
    # Host and database alone: even the hash of a password could be guessed at.
    server = digest(environment.variable(STORE_URL_VARIABLE).partition("?")[0].rpartition("@")[2])
    return "\n".join([__version__, project.root, server, *map(describe, watched)])


def was_built_here(index: Index, project: Project) -> bool:
    """Whether this very install made it, however the rules have changed since."""
    return index.stamp.split("\n")[:4] == stamp(project).split("\n")[:4]


_kept: dict[tuple[int, ...], Index] = {}
_MOST_KEPT = 4
_CHEAPER_TO_MAP = 300_000
"""In bytes. A smaller index is read before `mmap` would have loaded."""


def _kept_in_memory(file: int) -> Index:
    """A copy and not a map, as a mapped file that someone cuts short would kill the server."""
    from recall.matching.warm_index import WarmIndex

    status = os.fstat(file)
    identity = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    if identity not in _kept:
        if len(_kept) >= _MOST_KEPT:
            _kept.clear()
        with open(file, "rb", closefd=False) as source:
            _kept[identity] = WarmIndex(source.read())
    return _kept[identity]


def read_index(file: int) -> Index:
    """For one call."""
    if (size := os.fstat(file).st_size) < _CHEAPER_TO_MAP:
        return Index(os.read(file, size))
    import mmap

    return Index(mmap.mmap(file, 0, access=mmap.ACCESS_READ))


def open_index(project: Project) -> Index | None:
    """The saved index, or None if it is missing or stale. Raises DamagedIndexError."""
    index = last_saved(project)
    return index if index is not None and index.stamp == stamp(project) and is_unchanged(index.watched) else None


def last_saved(project: Project) -> Index | None:
    try:
        file = project.state.open(file_name(project))
    except OSError:
        return None
    try:
        index = _kept_in_memory(file) if project.is_resident else read_index(file)
    except DamagedIndexError:
        raise
    except (OSError, ValueError) as error:
        raise DamagedIndexError("it is empty or not a file") from error
    finally:
        os.close(file)
    return index


def is_unchanged(watched: dict[str, str]) -> bool:
    return all(describe(path) == state for path, state in watched.items())


def describe(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return path
    return f"{path} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
