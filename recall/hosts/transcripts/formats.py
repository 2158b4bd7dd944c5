"""What a host must say of its transcripts: where they are, and which steps each record holds."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from glob import escape, glob
from importlib import import_module
from itertools import islice
from typing import BinaryIO

from recall.hosts.registry import DEFAULT, FOLDERS
from recall.hosts.transcripts.lines import Record, read_lines
from recall.hosts.transcripts.steps import CallResult, Cursor, TranscriptStep

SESSION_MARK = "#session="
"""Between a database's path and the id of one of its sessions."""


class Format:
    """A transcript is a stream of JSON lines, with a path. A host that keeps a database overrides `open`."""

    pattern = "*.jsonl"
    """A glob from `folder`."""

    def __init__(self, host: str) -> None:
        self.host = host

    def folder(self) -> str:
        raise NotImplementedError

    def candidates(self, checkouts: set[str]) -> list[str]:
        """The transcripts that may be of sessions launched in these folders. The folder that each records decides."""
        return glob(os.path.join(escape(self.folder()), self.pattern), recursive=True)

    def by_session(self) -> dict[str, str]:
        """The main transcript of every session on this machine."""
        openings = {}
        for path in self.candidates(set()):
            with suppress(OSError):
                openings[path] = self.opening(path)
        return {opening.session: path for path, opening in openings.items() if not opening.agent}

    def parts_of(self, path: str) -> list[str]:
        """The transcripts that a file stands for: itself and its subagents', or the sessions of a database."""
        return [path]

    def claims(self, path: str) -> bool:
        """Whether the path alone shows that it is this host's."""
        return False

    def recognises(self, first: Record) -> bool:
        return False

    def open(self, path: str) -> BinaryIO:
        return open(path, "rb")

    def modified(self, path: str) -> float:
        return os.path.getmtime(path)

    def size(self, path: str) -> int:
        return os.path.getsize(path)

    def opening(self, path: str) -> Cursor:
        """The session, agent, folder and time at the start. It stands in for what later records leave out."""
        with self.open(path) as file:
            return self.opening_from(path, first_record(file))

    def opening_from(self, path: str, first: Record) -> Cursor:
        raise NotImplementedError

    def parse(self, record: Record, earlier: Cursor) -> Sequence[TranscriptStep | CallResult]:
        """Any field may be missing or of the wrong type. It may update `earlier`."""
        raise NotImplementedError


def first_record(file: BinaryIO) -> Record:
    return next((record for records, _ in islice(read_lines(file), 5) for record in records), {})


@cache
def formats() -> dict[str, Format]:
    return {name: import_module(f"recall.hosts.{folder}.transcripts").FORMAT(name) for name, folder in FOLDERS.items()}


def format_of(path: str) -> Format:
    """Raises OSError if the file cannot be read."""
    if claiming := [found for found in formats().values() if found.claims(path)]:
        return claiming[0]
    with open(path, "rb") as file:
        first = first_record(file)
    return next((found for found in formats().values() if found.recognises(first)), formats()[DEFAULT])
