"""The evidence of earlier sessions. It is kept in the store, because the host deletes old transcripts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from recall.learning.evidence import Attempt, Remark, Run, SessionEvidence
from recall.learning.mistakes.failures import CALLS_TO_A_FIX, may_teach
from recall.memory.record_store import RecordStore

KIND = "evidence"
MAX_CHARACTERS = 6_000_000
MAX_REMARKS = MAX_ATTEMPTS = 500
_OVERHEAD = 100
_OPENING = re.compile(r"(?:cd \S+ && )?(\S*(?: [a-z]+)?)")


def collect(found: Iterable[Run | Remark | Attempt]) -> SessionEvidence:
    """Within the bounds at all times, however much there is."""
    history, size = SessionEvidence.empty(), 0
    for item in found:
        if isinstance(item, Remark):
            history.remarks.append(item)
        elif isinstance(item, Attempt):
            history.attempts.append(item)
        else:
            history.runs.append(item)
            size += _size(item)
        if size > MAX_CHARACTERS:
            history, size = _bounded(history), 0
    return history


def add(records: RecordStore, new: SessionEvidence) -> None:
    """Call it inside a transaction."""
    old = load(records)
    known = old.keys()
    runs = old.runs + [run for run in new.runs if run.key not in known]
    remarks = old.remarks + [remark for remark in new.remarks if remark.key not in known]
    attempts = old.attempts + [attempt for attempt in new.attempts if attempt.key not in known]
    history = _bounded(SessionEvidence(runs, remarks, attempts))
    before, after = _by_session(old), _by_session(history)
    for session in before.keys() - after.keys():
        records.remove(KIND, session)
    for session, own in after.items():
        if own != before.get(session):
            records.put(KIND, session, _record(session, own))


def load(records: RecordStore) -> SessionEvidence:
    sessions = sorted(
        map(_from_record, records.all(KIND)), key=lambda own: (own.runs or own.remarks or own.attempts)[0].time
    )
    return SessionEvidence(
        [run for own in sessions for run in own.runs],
        [said for own in sessions for said in own.remarks],
        [attempt for own in sessions for attempt in own.attempts],
    )


def clear(records: RecordStore) -> None:
    for record in records.all(KIND):
        records.remove(KIND, record["session"])


def _record(session: str, own: SessionEvidence) -> dict[str, Any]:
    rows = {name: [[key, *rest] for key, _, *rest in items] for name, items in own._asdict().items()}
    return {"session": session, **rows}


def _from_record(record: dict[str, Any]) -> SessionEvidence:
    runs = [Run(key, record["session"], *rest) for key, *rest in record["runs"]]
    remarks = [Remark(key, record["session"], *rest) for key, *rest in record["remarks"]]
    attempts = [Attempt(key, record["session"], *rest) for key, *rest in record.get("attempts", ())]
    return SessionEvidence(runs, remarks, attempts)


def _by_session(history: SessionEvidence) -> dict[str, SessionEvidence]:
    sessions: dict[str, SessionEvidence] = defaultdict(SessionEvidence.empty)
    for run in history.runs:
        sessions[run.session].runs.append(run)
    for remark in history.remarks:
        sessions[remark.session].remarks.append(remark)
    for attempt in history.attempts:
        sessions[attempt.session].attempts.append(attempt)
    return sessions


def _bounded(history: SessionEvidence) -> SessionEvidence:
    """First the older runs that have no bearing on any failure go, and then the oldest of any kind."""
    runs = history.runs
    if sum(map(_size, runs)) > MAX_CHARACTERS:
        recent = _latest(runs, MAX_CHARACTERS // 2)
        older = _bearing_on_a_failure(runs)
        kept = set(recent)
        runs = _latest([run for run in older if run not in kept], MAX_CHARACTERS // 3) + recent
    return SessionEvidence(runs, history.remarks[-MAX_REMARKS:], history.attempts[-MAX_ATTEMPTS:])


def _bearing_on_a_failure(runs: Sequence[Run]) -> list[Run]:
    """Failures, what followed them, and calls that start like them, without which a backtest would flatter."""
    failed = [at for at, run in enumerate(runs) if may_teach(run)]
    near = {at + distance for at in failed for distance in range(CALLS_TO_A_FIX + 1)}
    openings = {_opening(runs[at]) for at in failed}
    return [run for at, run in enumerate(runs) if at in near or _opening(run) in openings]


def _latest(runs: Sequence[Run], characters: int) -> list[Run]:
    start = len(runs)
    while start and (characters := characters - _size(runs[start - 1])) >= 0:
        start -= 1
    return list(runs[start:])


def _opening(run: Run) -> str:
    found = _OPENING.match(run.command)
    return found[1] if found else ""


def _size(run: Run) -> int:
    return len(run.command) + len(run.complaint) + _OVERHEAD
