"""What there is to import, at a path or where other tools keep it. A file is recognised by its content."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, nullcontext, suppress
from itertools import islice
from typing import NamedTuple

from recall import environment
from recall.memory.location import locate
from recall.memory.store.damage import fault_in
from recall.memory.store.sqlite import SqliteStore
from recall.memory.transfer import other_tools
from recall.memory.transfer.entry import ImportedEntry
from recall.memory.transfer.json_lines import read_entries
from recall.memory.transfer.other_tools import RECALL_FOLDERS, entries
from recall.memory.transfer.records import IMPORTED
from recall.memory.transfer.sqlite_files import is_sqlite, reading, table_names
from recall.problems import Problem, RecallError
from recall.project.config import load_config
from recall.project.files import MEGABYTE
from recall.project.layout import Project, stays_inside
from recall.text.json_data import JsonObject

STDIN = "-"
JSON_LINES = "JSON Lines"
OWN_TABLES = frozenset({"cards", "documents", "records"})
_BACKUP = "backup"
_BELOW = ("", *other_tools.RECALL_FOLDERS, ".rekal", ".total-recall", ".openlmlib", ".openlmlib/data", "data")
_READERS = {
    other_tools.REKAL: other_tools.read_rekal,
    other_tools.TOTAL_RECALL: other_tools.read_total_recall,
    other_tools.OPENLMLIB: other_tools.read_openlmlib,
}


class Source(NamedTuple):
    tool: str
    path: str
    """A file, or the folder of RECALL's JSON Lines."""

    def entries(self, project: str) -> Iterator[ImportedEntry | Problem]:
        """`project` is the key for a store that does not say whose it is."""
        if self.tool == JSON_LINES:
            yield from _lines_in(self.path)
        elif not is_sqlite(self.path):
            yield from self._recall_lines(project)
        else:
            with reading(self.path) as database:
                is_recall = self.tool == other_tools.RECALL
                owner = other_tools.recall_owner(self.path) or project
                rows = other_tools.read_recall(database, owner) if is_recall else _READERS[self.tool](database)
            yield from entries(self.tool, self.path, rows)

    @property
    def mark(self) -> str:
        """What the store remembers of it once it is imported."""
        return os.path.realpath(self.path).encode(errors="backslashreplace").decode()

    def line_count(self) -> int:
        """How many lines a source has, for a progress bar; 0 where that is not known beforehand."""
        if self.tool != JSON_LINES or not os.path.isfile(self.path):
            return 0
        with open(self.path, "rb") as file:
            return sum(block.count(b"\n") for block in iter(lambda: file.read(MEGABYTE), b""))

    def _recall_lines(self, project: str) -> Iterator[ImportedEntry | Problem]:
        files = _recall_files(self.path) if os.path.isdir(self.path) else [self.path]
        found = [item for file in files for item in _lines_in(file)]
        yield from (item for item in found if isinstance(item, Problem))
        project = next(filter(None, map(other_tools.recall_owner, files)), project)
        rows = [other_tools.recall_row(item.fields, project) for item in found if isinstance(item, ImportedEntry)]
        yield from entries(self.tool, self.path, rows)


def sources_at(path: str) -> list[Source]:
    """A file, or the stores in a folder and in the usual folders below it. Call it before the store is opened."""
    if os.path.isdir(path):
        folders = (os.path.normpath(os.path.join(path, below)) for below in _BELOW)
        return [source for folder in folders for source in _stores_in(folder, path)] or _exports_in(path)
    if path != STDIN and not os.path.exists(path):
        raise RecallError(f"there is no file or folder {path}; check the path")
    if not is_sqlite(path):
        return [Source(other_tools.RECALL if _has_recall_lines(path) else JSON_LINES, path)]
    if (tool := _tool_of(path)) == _BACKUP:
        raise RecallError(f"{path} is a store or a backup of recall's own; `recall restore` takes a backup")
    if not tool:
        raise RecallError(f"{path} is a database, but not of RECALL, rekal, total-recall or OpenLMlib; check the path")
    return [Source(tool, path)]


def store_at(path: str) -> Source | None:
    """Another tool's database, or a folder of RECALL's lines."""
    if os.path.isdir(path):
        return Source(other_tools.RECALL, path) if _recall_files(path) else None
    return Source(tool, path) if is_sqlite(path) and (tool := _tool_of(path)) not in ("", _BACKUP) else None


def _stores_in(folder: str, boundary: str) -> Iterator[Source]:
    for place in (*_files(folder, boundary), folder, os.path.join(folder, "jsonl")):
        with suppress(PermissionError):
            if stays_inside(place, boundary) and (source := store_at(place)):
                yield source


def _exports_in(folder: str) -> list[Source]:
    """Not at the top of a repository, where such files are the project's own data."""
    files = [] if os.path.exists(os.path.join(folder, ".git")) else _files(folder, folder)
    return [Source(JSON_LINES, file) for file in files if file.endswith(".jsonl") and "content" in _first_fields(file)]


def _tool_of(path: str) -> str:
    with reading(path, glance=True) as database:
        tables = table_names(database)
        columns = _columns(database, "memories") if "memories" in tables else set()
    signs = {
        _BACKUP: tables >= OWN_TABLES,
        other_tools.RECALL: columns >= other_tools.RECALL_COLUMNS,
        other_tools.REKAL: columns >= other_tools.REKAL_COLUMNS,
        other_tools.TOTAL_RECALL: not tables.isdisjoint(other_tools.TOTAL_RECALL_TABLES),
        other_tools.OPENLMLIB: tables >= other_tools.OPENLMLIB_TABLES,
    }
    return next((tool for tool, is_shown in signs.items() if is_shown), "")


def _columns(database: sqlite3.Connection, table: str) -> set[str]:
    return {column[1].lower() for column in database.execute(f"PRAGMA table_info({table})")}


def _files(folder: str, boundary: str) -> list[str]:
    files = (os.path.join(folder, name) for name in (sorted(os.listdir(folder)) if os.path.isdir(folder) else ()))
    return [file for file in files if os.path.isfile(file) and stays_inside(file, boundary)]


def _recall_files(folder: str) -> list[str]:
    return [file for file in _files(folder, folder) if file.endswith(".jsonl") and _has_recall_lines(file)]


def _has_recall_lines(path: str) -> bool:
    return os.path.isfile(path) and _first_fields(path).keys() >= other_tools.RECALL_COLUMNS


def _first_fields(path: str) -> JsonObject:
    with suppress(RecallError):
        return next((item.fields for item in islice(_lines_in(path), 20) if isinstance(item, ImportedEntry)), {})
    return {}


def _lines_in(path: str) -> Iterator[ImportedEntry | Problem]:
    with nullcontext(sys.stdin.buffer) if path == STDIN else open(path, "rb") as file:
        yield from read_entries("stdin" if path == STDIN else path, file)


_FINDINGS = (".openlmlib/findings.db", ".openlmlib/data/findings.db")
_IN_A_PROJECT = (
    *(f"{folder}/{name}" for folder in RECALL_FOLDERS for name in ("memory.sqlite", "jsonl")),
    *("findings.db", "data/findings.db", *_FINDINGS),
)
_AT_HOME = (".rekal/memory.db", ".total-recall/total-recall.db", *_FINDINGS)


def found_stores(project: Project) -> list[Source]:
    """The stores of other tools that could be imported. It creates nothing and never raises."""
    found = list(dict.fromkeys(_in_usual_places(project)))
    imported = _imported(project) if found else set()
    return [source for source in found if source.mark not in imported]


def _in_usual_places(project: Project) -> Iterator[Source]:
    places = [(root, name, root) for root in (project.root, project.main_checkout) for name in _IN_A_PROJECT]
    for folder, name, boundary in (*places, *((environment.expand_user("~"), name, "") for name in _AT_HOME)):
        path = os.path.normpath(os.path.join(folder, name))
        with suppress(RecallError, OSError):
            if os.path.exists(path) and stays_inside(path, boundary) and (source := store_at(path)):
                yield source


def _imported(project: Project) -> set[str]:
    with suppress(RecallError, OSError):
        file = locate(project, load_config(project)[0]).own_file
        if os.path.exists(file) and not fault_in(file, thorough=False):
            with closing(SqliteStore(file)) as store:
                return {record.id for record in store.records(IMPORTED)}
    return set()
