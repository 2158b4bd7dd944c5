"""Mistakes that cannot be foreseen from the command, so that the lesson comes with the error."""

import math
import re
from collections.abc import Iterator, Sequence

from recall.learning.complaints import Trouble, missing_program
from recall.learning.evidence import Run, RunResult
from recall.learning.mistakes import lessons
from recall.learning.mistakes.differences import additions
from recall.learning.mistakes.failures import (
    MIN_SESSIONS,
    PLAINLY_WRONG,
    Failure,
    Fix,
    group_by_message,
    is_done_without,
    sessions_of,
    shared_phrase,
)
from recall.learning.proposal import MISTAKE, Proposal, make_proposal
from recall.learning.shell_history import PastCommand, ShellHistory, backtest_of, pieces_of
from recall.model.trigger import Trigger
from recall.sources.breadth import why_too_broad
from recall.sources.markdown.vocabulary import pattern
from recall.text.words import fold

SHORTEST_PHRASE = 12
_FEWEST_TELLING_WORDS = 3
_MIN_SHARE_EXPLAINED = 0.6
_MIN_SHARE_MENDED = 0.4


def find_error_rules(failures: Sequence[Failure], shell: ShellHistory) -> Iterator[Proposal]:
    """A phrase that mostly stands for other failures than these, such as "Not Found", makes no rule."""
    complaints = [(fold(run.complaint), run) for run in shell.runs if run.complaint]
    for phrase, lesson, alike in _recurring(failures, shell):
        if _is_installed_since(alike[-1].run, shell.runs):
            continue
        folded = fold(phrase)
        matched = [run for complaint, run in complaints if folded in complaint]
        evidence = [failure.evidence() for failure in alike]
        proposal = make_proposal(MISTAKE, Trigger(phrase, "error"), lesson, evidence, backtest_of(matched))
        is_specific = len(phrase) >= SHORTEST_PHRASE and len(alike) >= _MIN_SHARE_EXPLAINED * len(matched)
        if is_specific and not _names_no_cause(phrase, alike) and not why_too_broad(proposal.trigger):
            yield proposal


def _names_no_cause(phrase: str, failures: list[Failure]) -> bool:
    """Any missing file gives "ENOENT: no such file or directory, open"."""
    rest = pattern("text", "everyday_failure").sub("", re.sub(r"\bE[A-Z]{4,}\b|\w*Error|Errno \d+", "", phrase).lower())
    return failures[0].run.trouble == Trouble.ABSENT and len(re.findall(r"\w+", rest)) < _FEWEST_TELLING_WORDS


def _is_installed_since(failed: Run, runs: Sequence[Run]) -> bool:
    if not (program := missing_program(failed.complaint)):
        return False
    later = (run for run in runs[runs.index(failed) :] if run.result == RunResult.WORKED and "|" not in run.command)
    return any(run.command.split()[:1] == [program] for run in later)


def _recurring(failures: Sequence[Failure], shell: ShellHistory) -> Iterator[tuple[str, str, list[Failure]]]:
    """The phrase, the lesson and the failures of each error that came back and has a known way out."""
    # No error reaches the hooks from a call that was denied.
    for alike in _groups([failure for failure in failures if failure.run.trouble != Trouble.DENIED]):
        mended = _mended_one_way(alike, shell) if sessions_of(alike) >= MIN_SESSIONS else []
        if mended or is_done_without(alike):
            lesson = lessons.for_error(mended, alike) if mended else lessons.NOT_INSTALLED
            yield shared_phrase([failure.run.complaint for failure in alike]), lesson, alike


def _groups(failures: Sequence[Failure]) -> Iterator[list[Failure]]:
    for group in group_by_message(failures):
        programs = dict.fromkeys(missing_program(failure.run.complaint) for failure in group)
        yield from (
            [failure for failure in group if missing_program(failure.run.complaint) == name] for name in programs
        )


def _mended_one_way(failures: list[Failure], shell: ShellHistory) -> list[Fix]:
    """The fixes that did the commonest thing, if that is more than chance."""
    fixes = [failure.fix for failure in failures if failure.fix]
    fixes = [fix for fix in fixes if fix.failed.trouble in PLAINLY_WRONG or not shell.is_reader(fix.wrong)]
    if moves := [fix for fix in fixes if fix.only_moves and fix.failed.trouble == Trouble.ABSENT]:
        return moves
    by_change: dict[str, list[Fix]] = {}
    for fix in fixes:
        for change in _changes(fix, shell):
            by_change.setdefault(change, []).append(fix)
    best = max(by_change.values(), key=sessions_of, default=[])
    if failures[0].run.trouble in PLAINLY_WRONG:
        needed = 1 if len({failure.run.complaint for failure in failures}) == 1 else MIN_SESSIONS
    else:
        needed = max(MIN_SESSIONS, math.ceil(_MIN_SHARE_MENDED * sessions_of(failures)))
    return best if sessions_of(best) >= needed else []


def _changes(fix: Fix, shell: ShellHistory) -> list[str]:
    """Labels that two fixes share when they did the same thing."""
    failed, wrong, right = fix.failed, fix.wrong, fix.right
    before = {step.call.program for step in shell.steps_of(failed)}
    new_steps = [step for step in shell.steps_of(fix.run) if step.call.program not in before]
    changes = [f"run {step.call.program}" for step in new_steps if not shell.is_reader(step)]
    changes += [f"add {addition}" for addition in additions(fix)]
    had, has = _parts(wrong), _parts(right)
    changes += [f"add {part}" for part in sorted(has - had)] + [f"drop {part}" for part in sorted(had - has)]
    if wrong.words == right.words and any(failed.command.count(mark) != fix.run.command.count(mark) for mark in "'\""):
        changes.append("quote")
    return list(dict.fromkeys(changes))


def _parts(step: PastCommand) -> set[str]:
    """The names in its arguments, and any argument that has none, such as the empty one of `sed -i ''`."""
    return {part for word in step.arguments for part in pieces_of(word) or [word] if not part.isdigit()}
