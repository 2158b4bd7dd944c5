"""Mistakes that can be seen in the command: the smallest pattern whose matches mostly failed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from recall.learning.complaints import Trouble, names
from recall.learning.evidence import Run, RunResult
from recall.learning.mistakes import lessons
from recall.learning.mistakes.differences import CommandCandidate, additions, candidates
from recall.learning.mistakes.failures import (
    MIN_SESSIONS,
    PLAINLY_WRONG,
    Failure,
    Fix,
    group_by_message,
    is_done_without,
    sessions_of,
)
from recall.learning.proposal import MISTAKE, PastOutcomes, Proposal, make_proposal
from recall.learning.shell_history import ShellHistory, backtest_of
from recall.model.trigger import Trigger
from recall.sources.breadth import why_too_broad

MIN_SESSIONS_ON_THIN_EVIDENCE = 3
MIN_SHARE_FAILED = 0.75
_MAX_EXCEPTIONS = 6
_MAX_CANDIDATES = 600


class RecurringMistake(NamedTuple):
    candidate: CommandCandidate
    trigger: Trigger
    failures: list[Failure]
    fixes: list[Fix]
    backtest: PastOutcomes

    def rank(self) -> tuple[object, ...]:
        """Sorts findings: the most failures explained, then what the error names, then the least that says it."""
        candidate = self.candidate
        # Where every failure had a flag, nothing shows that the command fails without it.
        fault = 1 if candidate.fault.startswith("-") else -1 if candidate.fault else 0
        plainness = (-bool(self.trigger.unless), -candidate.oddness, fault, -len(candidate.pattern))
        return len(self.failures), -self.backtest.worked, candidate.is_named, *plainness, candidate.pattern

    def proposal(self) -> Proposal:
        lesson = lessons.for_command(self.candidate, self.trigger, self.failures[0].run, self.fixes, self.failures)
        evidence = [failure.evidence() for failure in self.failures]
        return make_proposal(MISTAKE, self.trigger, lesson, evidence, self.backtest)


def find_command_rules(failures: Sequence[Failure], shell: ShellHistory) -> Iterator[RecurringMistake]:
    """The best finding for each mistake, the best first."""
    by_run = {failure.run: failure for failure in failures}
    findings = filter(None, (_try(candidate, by_run, shell) for candidate in _worth_trying(failures)))
    explained: set[Run] = set()
    for finding in sorted(findings, key=RecurringMistake.rank, reverse=True):
        runs = {failure.run for failure in finding.failures}
        if explained.isdisjoint(runs) and not why_too_broad(finding.trigger):
            explained |= runs
            yield finding


def _worth_trying(failures: Sequence[Failure]) -> list[CommandCandidate]:
    """One candidate for each pattern: those that most failures suggest, and then the latest."""
    found = [candidate for failure in reversed(failures) for candidate in candidates(failure.run, failure.fix)]
    by_pattern = {candidate.pattern: candidate for candidate in sorted(found, key=lambda candidate: candidate.is_named)}
    counts = Counter(candidate.pattern for candidate in found)
    return [by_pattern[pattern] for pattern, _ in counts.most_common(_MAX_CANDIDATES)]


def _try(candidate: CommandCandidate, failures: dict[Run, Failure], shell: ShellHistory) -> RecurringMistake | None:
    trigger = Trigger(candidate.pattern, "command")
    alike = _one_mistake(candidate, [failures[run] for run in shell.matching(trigger, failures)])
    if sessions_of(alike) < MIN_SESSIONS:
        return None
    trigger = replace(trigger, unless="|".join(_exceptions(trigger, alike, shell)))
    is_absent = alike[0].run.trouble == Trouble.ABSENT
    if is_absent and not (candidate.fault or trigger.unless) and len({each.run.complaint for each in alike}) > 1:
        return None  # Different things were missing, and nothing in the command says why.
    caught = set(shell.matching(trigger, [fix.run for _, fix, _ in alike if fix]))
    fixes = [fix for _, fix, _ in alike if fix and fix.run not in caught]
    if not _is_enough(alike, fixes, shell):
        return None
    backtest = _if_mostly_failed(shell.past(trigger), len(alike))
    return RecurringMistake(candidate, trigger, alike, fixes, backtest) if backtest else None


def _one_mistake(candidate: CommandCandidate, failures: list[Failure]) -> list[Failure]:
    """Of the failures that a pattern matches, those with one cause. A bad flag is worded anew by each subcommand."""
    groups = group_by_message(failures)
    if candidate.fault and candidate.is_named:
        groups.append([failure for failure in failures if failure.run.trouble == Trouble.USAGE])
    return max(groups, key=lambda group: (sessions_of(group), len(group)), default=[])


def _exceptions(trigger: Trigger, failures: list[Failure], shell: ShellHistory) -> list[str]:
    """The fewest additions that let the working variants pass, and none of the failures."""
    fixes = [failure.fix for failure in failures if failure.fix]
    failed, left = [failure.run for failure in failures], shell.matching(trigger, [fix.run for fix in fixes])
    chosen: list[str] = []
    for addition in _trusted_additions(fixes)[:_MAX_EXCEPTIONS] if left else ():
        narrower = replace(trigger, unless="|".join([*chosen, addition]))
        still_caught = shell.matching(narrower, left)
        if len(still_caught) < len(left) and shell.matching(narrower, failed) == failed:
            chosen, left = [*chosen, addition], still_caught
    return chosen


def _trusted_additions(fixes: list[Fix]) -> list[str]:
    """Those that an error asked for, that alone mended a usage error, or that several sessions made."""
    made_by: dict[str, list[Fix]] = defaultdict(list)
    telling: set[str] = set()
    for fix in fixes:
        added = additions(fix)
        for addition in added:
            made_by[addition].append(fix)
            is_the_cure = fix.failed.trouble in PLAINLY_WRONG and len(added) == 1
            if is_the_cure or names(fix.failed.complaint, addition.rstrip("=")):
                telling.add(addition)
    trusted = [word for word, own in made_by.items() if word in telling or sessions_of(own) >= MIN_SESSIONS]
    return sorted(trusted, key=lambda word: (-sessions_of(made_by[word]), word not in telling))


def _is_enough(failures: list[Failure], fixes: list[Fix], shell: ShellHistory) -> bool:
    """The less an error says of its cause, the more often it must have been met and mended."""
    trouble, is_frequent = failures[0].run.trouble, sessions_of(failures) >= MIN_SESSIONS_ON_THIN_EVIDENCE
    if not fixes:
        return is_done_without(failures)
    if trouble in PLAINLY_WRONG:
        return True
    is_mended_twice = sessions_of(fixes) >= MIN_SESSIONS
    # A reader that finds nothing is mostly just looking around.
    return (is_frequent and is_mended_twice) if shell.is_reader(fixes[0].wrong) else (is_frequent or is_mended_twice)


def _if_mostly_failed(latest_first: Iterator[Run], most_failures: int) -> PastOutcomes | None:
    """And still does: a program that has since been installed needs no rule."""
    matched, worked = [], 0
    for run in latest_first:
        matched.append(run)
        worked += run.result == RunResult.WORKED
        if worked > most_failures:
            return None
    failed = [run.result == RunResult.FAILED for run in matched if run.result != RunResult.HIDDEN]
    return backtest_of(matched) if sum(failed) >= MIN_SHARE_FAILED * len(failed) and any(failed[:2]) else None
