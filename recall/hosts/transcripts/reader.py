"""Streams the steps of transcripts, each once, and remembers how far it got."""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import BinaryIO, TypedDict

from recall.hosts.claude_code.transcripts import Result, parse
from recall.hosts.transcripts.lines import read_lines, text_of
from recall.hosts.transcripts.pairing import Pairing
from recall.hosts.transcripts.steps import Call, Step
from recall.project.state import digest

_DIGEST_LENGTH = len(digest(""))
_CHECKED_BYTES = 256
_LONGEST_CALL_SECONDS = 60 * 60


class Bookmark(TypedDict):
    """How far one file has been read. It is plain JSON, and holds none of the file's text."""

    offset: int
    check: str
    """A digest of the bytes before `offset`, which tells a file that has grown from one that was replaced."""
    seen: str
    """The digests of the ids first met in this file, end to end."""


class Reader:
    def __init__(self, bookmarks: Mapping[str, Bookmark] | None = None) -> None:
        """Given `bookmarks`, even none yet, the reader leaves a call that may still be running for the next one."""
        self.bookmarks = dict(bookmarks or {})
        """By path. A file's entry is replaced once all that was read of it has been taken."""
        self.unreadable: list[str] = []
        self._will_resume = bookmarks is not None
        self._seen = {
            mark["seen"][start : start + _DIGEST_LENGTH]
            for mark in self.bookmarks.values()
            for start in range(0, len(mark["seen"]), _DIGEST_LENGTH)
        }

    def unread_bytes(self, paths: Iterable[str]) -> int:
        return sum(max(0, _size(path) - self._bookmark(path)["offset"]) for path in paths)

    def read(
        self, paths: Iterable[str], advance: Callable[[int], object] = int, seconds: float = math.inf
    ) -> Iterator[Step]:
        """The new steps of each file in turn, for at most `seconds`. `advance` is told of the bytes as they pass."""
        deadline = time.monotonic() + seconds
        for path in paths:
            if time.monotonic() > deadline:
                return
            try:
                with open(path, "rb") as file:
                    yield from self._read_file(path, file, advance, deadline)
            except OSError:
                self.unreadable.append(path)

    def _bookmark(self, path: str) -> Bookmark:
        return self.bookmarks.get(path) or Bookmark(offset=0, check="", seen="")

    def _read_file(
        self, path: str, file: BinaryIO, advance: Callable[[int], object], deadline: float
    ) -> Iterator[Step]:
        before = self._bookmark(path)
        is_same_file = before["check"] == _check(file, before["offset"])
        scan = _Scan(path, file, before["offset"] if is_same_file else 0)
        is_live = self._will_resume and time.time() - os.fstat(file.fileno()).st_mtime < _LONGEST_CALL_SECONDS
        seen = [before["seen"]]
        for step in scan.steps(advance, deadline, is_live):
            if (key := _identity(step)) not in self._seen:
                self._seen.add(key)
                seen.append(key)
                yield step
        self.bookmarks[path] = Bookmark(offset=scan.offset, check=_check(file, scan.offset), seen="".join(seen))


class _Scan:
    """One pass over one file. Afterwards `offset` is where the next should start."""

    def __init__(self, path: str, file: BinaryIO, offset: int) -> None:
        self.offset = offset
        self._path = path
        self._file = file

    def steps(self, advance: Callable[[int], object], deadline: float, is_live: bool) -> Iterator[Step]:
        pairing, earlier = Pairing(), _implied_by(self._path)
        self._file.seek(self.offset)
        for records, length in read_lines(self._file):
            earlier.id = f"{self._path}:{self.offset}"
            for record in records:
                earlier.cwd = text_of(record, "cwd") or earlier.cwd
                for found in parse(record, earlier):
                    if isinstance(found, Result):
                        yield from pairing.answer(found)
                    else:
                        yield from pairing.add(found, self.offset, length)
            self.offset += length
            advance(length)
            if time.monotonic() > deadline:
                break
        else:
            yield from pairing.finish(keep_running_calls=is_live)
        self.offset = pairing.first_offset(self.offset)


def _identity(step: Step) -> str:
    """More than the id, because some gateways and converters number the calls of each session from one."""
    if not isinstance(step, Call):
        return digest(step.id)
    return digest(step.id, step.tool, *[text[:_CHECKED_BYTES] for text in step.input.values() if type(text) is str])


def _implied_by(path: str) -> Step:
    """The session and agent that a file's name gives, for records that name none."""
    name = os.path.splitext(os.path.basename(path))[0]
    session_folder, is_nested, _ = path.rpartition(f"{os.sep}subagents{os.sep}")
    agent = name.removeprefix("agent-") if is_nested or name.startswith("agent-") else ""
    return Step(id="", session=os.path.basename(session_folder) or name, agent=agent, cwd="", time="")


def _check(file: BinaryIO, offset: int) -> str:
    start = file.seek(max(0, offset - _CHECKED_BYTES))
    return digest(file.read(offset - start).hex())


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0
