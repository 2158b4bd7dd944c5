"""From transcripts to waiting proposals."""

import math
import os
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from recall.hosts.transcripts.finding import find_transcripts, transcripts_at
from recall.hosts.transcripts.reader import Bookmark, Reader
from recall.learning import archive, waiting
from recall.learning.evidence import SessionEvidence
from recall.learning.gathering import gather
from recall.learning.proposal import Proposal
from recall.memory.location import locate
from recall.memory.record_store import RecordStore, open_records
from recall.memory.store.base import WAIT_SECONDS
from recall.project.config import load_config
from recall.project.layout import Project

BOOKMARK = "learning-bookmark"
Progress = Callable[[int], AbstractContextManager[Callable[[int], object]]]


class Learned(NamedTuple):
    proposals: list[Proposal]
    """All the mined ones that now wait, the best first."""
    new: int
    held_back: int
    """How many more are supported, and will come once these are reviewed."""
    transcripts: int
    bytes_read: int
    unreadable: list[str]


def learn(project: Project, paths: Sequence[str] = (), progress: Progress = lambda total: nullcontext(int)) -> Learned:
    """Read what is new in the transcripts at `paths`, else in the project's own. `progress` gets the bytes to read."""
    files, reader = find_transcripts(project, paths), _reader(project)
    unread = reader.unread_bytes(files)
    with progress(unread) as advance:
        found = archive.collect(gather(reader.read(files, advance), project))
    with open_records(project) as records:
        _keep(records, found, reader)
        return Learned(*waiting.refresh(project, records, math.inf), len(files), unread, reader.unreadable)


def mine_transcript(project: Project, transcript_path: str, seconds: float) -> int:
    """Read what is new in one session and its subagents, and return how many new proposals wait.

    What does not fit in `seconds` is left for the next time. Raises RecallError if the store cannot be used.
    """
    deadline, wait = time.monotonic() + seconds, seconds / 4
    if not os.path.isfile(transcript_path):
        return 0
    reader = _reader(project, wait)
    found = archive.collect(gather(reader.read(transcripts_at([transcript_path]), seconds=seconds / 2), project))
    if not (any(found) or _has_store(project)):
        return 0
    with open_records(project, wait) as records:
        _keep(records, found, reader)
        try:
            return waiting.refresh(project, records, deadline).new
        except TimeoutError:
            return 0


def forget(project: Project) -> None:
    """Drop the evidence, the places reached in transcripts and the mined proposals. Decisions and drafts stay."""
    with open_records(project) as records, records.transaction():
        archive.clear(records)
        for path in _bookmarks(records):
            records.remove(BOOKMARK, path)
        waiting.clear(records)


def _has_store(project: Project) -> bool:
    """Opening the store makes it, which a hook with nothing to keep should not."""
    return os.path.exists(locate(project, load_config(project)[0]).own_file)


def _reader(project: Project, wait: float = WAIT_SECONDS) -> Reader:
    """It starts where the last one stopped."""
    if not _has_store(project):
        return Reader({})
    with open_records(project, wait) as records:
        return Reader(_bookmarks(records))


def _bookmarks(records: RecordStore) -> dict[str, Bookmark]:
    return {record["path"]: record["bookmark"] for record in records.all(BOOKMARK)}


def _keep(records: RecordStore, found: SessionEvidence, reader: Reader) -> None:
    with records.transaction():
        stored = _bookmarks(records)
        for path, bookmark in reader.bookmarks.items():
            if not os.path.exists(path):
                records.remove(BOOKMARK, path)
            elif bookmark != stored.get(path):
                records.put(BOOKMARK, path, {"path": path, "bookmark": bookmark})
        if any(found):
            archive.add(records, found)
            waiting.mark_stale(records)
