"""Pairs each failed call that may teach something with the call that worked after it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from recall.learning.complaints import Trouble, missing_program, names
from recall.learning.evidence import Run, RunResult
from recall.learning.mistakes.safety import is_the_projects_way, lifts_a_safeguard
from recall.learning.proposal import Evidence
from recall.learning.shell_history import PastCommand, ShellHistory, pieces_of

MIN_SESSIONS = 2
MAX_FAILURES = 2000
CALLS_TO_A_FIX = 8
PLAINLY_WRONG = (Trouble.USAGE, Trouble.NO_PROGRAM, Trouble.DENIED)
_NO_LESSON = (Trouble.FINDINGS, Trouble.PASSING)
_SETS_UP = ("cd", "pushd", "source", ".", "export")
_MAX_STEPS = 12
_ALIKE, _MUCH_ALIKE = 0.4, 0.6
_LIKENESS_LOST_PER_CALL = 0.1


class Fix(NamedTuple):
    """A failed call and a later one that worked, with the command of each that differs."""

    failed: Run
    run: Run
    wrong: PastCommand
    right: PastCommand
    likeness: float
    setup: tuple[PastCommand, ...] = ()
    """What the working call did first and the failed one did not, such as a `cd`."""

    @property
    def moves(self) -> bool:
        return any(step.call.program in ("cd", "pushd") for step in self.setup)

    @property
    def only_moves(self) -> bool:
        """Whether it is the same command, in another folder."""
        return self.moves and self.wrong.words == self.right.words


class Failure(NamedTuple):
    run: Run
    fix: Fix | None
    later: tuple[Run, ...]
    """The agent's next few shell calls."""

    def evidence(self) -> Evidence:
        return Evidence.of_run(self.run, self.fix.run.command if self.fix else "")


def find_failures(shell: ShellHistory) -> list[Failure]:
    by_agent: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in shell.runs:
        by_agent[run.session, run.agent].append(run)
    failed = [
        (run, own[at + 1 : at + 1 + CALLS_TO_A_FIX])
        for own in by_agent.values()
        for at, run in enumerate(own)
        if may_teach(run)
    ]
    return [_failure(run, later, shell) for run, later in failed[-MAX_FAILURES:]]


def may_teach(run: Run) -> bool:
    return run.result == RunResult.FAILED and run.trouble not in _NO_LESSON


def sessions_of(found: Sequence[Failure] | Sequence[Fix]) -> int:
    return len({item.run.session for item in found})


def is_done_without(failures: Sequence[Failure]) -> bool:
    """A missing program is a lesson even if what took its place looks nothing like it."""
    missing = [failure for failure in failures if failure.run.trouble == Trouble.NO_PROGRAM]
    got_by = [failure for failure in missing if any(run.result == RunResult.WORKED for run in failure.later)]
    return sessions_of(got_by) >= MIN_SESSIONS


def suspects(run: Run, shell: ShellHistory) -> list[PastCommand]:
    """The commands of a failed call that the complaint points at, or else all that could have failed."""
    steps = shell.steps_of(run)[:_MAX_STEPS]
    if (program := missing_program(run.complaint)) and (using := [step for step in steps if program in step.words]):
        return using
    active = [step for step in steps if not shell.is_bystander(step)]
    by_argument = [step for step in steps if any(_is_named(word, run.complaint) for word in step.arguments)]
    by_program = [step for step in steps if names(run.complaint, step.call.written)]
    by_both = [step for step in by_argument if step in by_program]
    return by_both or by_argument or by_program or [step for step in active if not shell.is_reader(step)] or active


def _failure(failed: Run, later: Sequence[Run], shell: ShellHistory) -> Failure:
    fix = max(_fixes(failed, later, shell), key=lambda fix: fix.likeness, default=None)
    return Failure(failed, fix, tuple(later))


def _is_named(word: str, complaint: str) -> bool:
    return (word.startswith("-") or len(word) > 3) and names(complaint, word.partition("=")[0])


def _fixes(failed: Run, later: Sequence[Run], shell: ShellHistory) -> Iterator[Fix]:
    wrong_steps = suspects(failed, shell)
    for distance, run in enumerate(later):
        if run.follows_an_edit and failed.trouble not in PLAINLY_WRONG:
            return  # From here on, the edit may be what mended it.
        if run.command == failed.command and run.result == RunResult.WORKED:
            return  # The command was right all along.
        pairs = product(wrong_steps, shell.steps_of(run)[:_MAX_STEPS]) if _got_further(failed, run) else ()
        for wrong, right in pairs:
            if _is_variant(failed, wrong, right, shell) and not _only_hides_it(failed, run, wrong, right):
                likeness = _likeness(wrong, right) - distance * _LIKENESS_LOST_PER_CALL
                yield Fix(failed, run, wrong, right, likeness, _setup(failed, run, right, shell))


def _setup(failed: Run, run: Run, right: PastCommand, shell: ShellHistory) -> tuple[PastCommand, ...]:
    steps, done = shell.steps_of(run), [step.words for step in shell.steps_of(failed)]
    new = [step for step in steps[: steps.index(right)] if step.words not in done]
    return tuple(
        step for step in new if step.name in _SETS_UP or not (shell.is_bystander(step) or shell.is_reader(step))
    )


def _got_further(failed: Run, run: Run) -> bool:
    """A linter that gets as far as its findings has accepted its arguments. `a || b` proves nothing of either."""
    has_run = run.result == RunResult.WORKED or (run.trouble == Trouble.FINDINGS and failed.trouble in PLAINLY_WRONG)
    return has_run and run.command.count("||") <= failed.command.count("||")


def _only_hides_it(failed: Run, run: Run, wrong: PastCommand, right: PastCommand) -> bool:
    return wrong.words == right.words and any(run.command.count(mark) > failed.command.count(mark) for mark in "|;")


def _likeness(wrong: PastCommand, right: PastCommand) -> float:
    """Of a call's several commands, the one that was changed tells more than those sent again as they were."""
    return _MUCH_ALIKE if wrong.words == right.words else wrong.likeness(right)


def _is_variant(failed: Run, wrong: PastCommand, right: PastCommand, shell: ShellHistory) -> bool:
    if (right.only_asks and not wrong.only_asks) or lifts_a_safeguard(wrong, right):
        return False
    if failed.trouble == Trouble.DENIED and not is_the_projects_way(wrong, right):
        return False
    if wrong.call.program != right.call.program:
        return not shell.is_bystander(right) and _stands_in(failed, wrong, right)
    if wrong.verbs[: wrong.depth] == right.verbs[: wrong.depth]:
        is_plain = failed.trouble in PLAINLY_WRONG and not shell.is_reader(wrong)
        return is_plain or wrong.likeness(right) >= _ALIKE
    return _is_reworded(failed, wrong, right)


def _is_reworded(failed: Run, wrong: PastCommand, right: PastCommand) -> bool:
    """Whether another subcommand does the same job: `run test` for `test`, and not `run test` for `run lint`."""
    if wrong.verbs and set(wrong.verbs) <= set(right.arguments):
        return True
    named = [verb for verb in wrong.verbs if names(failed.complaint, verb)]
    if failed.trouble == Trouble.USAGE and named:
        return set(wrong.verbs) - set(named) <= set(right.arguments)
    rest = [word for word in wrong.arguments if word not in wrong.verbs[: wrong.depth]]
    is_open = not wrong.verbs or (failed.trouble == Trouble.USAGE and set(rest) <= set(right.arguments))
    return is_open and wrong.likeness(right) >= _ALIKE


def _stands_in(failed: Run, wrong: PastCommand, right: PastCommand) -> bool:
    """Whether another program was given the same job."""
    if wrong.arguments == right.words:
        return True  # A wrapper that we do not know was dropped.
    if failed.trouble == Trouble.NO_PROGRAM:
        shared = set(wrong.call.operands) & set(right.call.operands)
        return bool(shared) or wrong.call.program in right.name
    return bool(wrong.arguments) and wrong.arguments == right.arguments[-len(wrong.arguments) :]


_SHARED_WORDS = 0.7
# Quoted text, and any word with a digit, a path or a file's ending in it. A flag is part of the message.
_VARYING = re.compile(
    r"""(?<!\w)(?:'(?!-)[^']*'|"(?!-)[^"]*"|`(?!-)[^`']*[`']|‘[^’]*’)|\[redacted\]"""
    r"""|(?<![^\s:])[^\s:]*(?:[\d/\\*@=]|\w[._]\w)[^\s:]*"""
)
_NO_PART_OF_A_PHRASE = re.compile(
    r"(?i)^(?:fatal|error):|\S*[/\\]\S*|\S*\[redacted\]\S*|\S*:\d+:|\(?(?:line|column) \d+\S*|\s\s+|[^\S ]"
)
_LONGEST_PHRASE = 10


def group_by_message(failures: Sequence[Failure]) -> list[list[Failure]]:
    groups: dict[frozenset[str], list[Failure]] = {}
    first_like: dict[frozenset[str], frozenset[str]] = {}
    for failure in failures:
        if (words := fixed_words(failure.run.complaint)) not in first_like:
            first_like[words] = next((first for first in groups if _are_alike(first, words)), words)
        groups.setdefault(first_like[words], []).append(failure)
    return list(groups.values())


def shared_phrase(complaints: Sequence[str]) -> str:
    """The longest run of words that every complaint holds, leaving out labels, paths and positions."""
    fragments = [fragment.split(" ") for fragment in _NO_PART_OF_A_PHRASE.split(complaints[0])]
    runs = (
        words[start : start + length]
        for words in fragments
        for start in range(len(words))
        for length in range(1, _LONGEST_PHRASE + 1)
    )
    phrases = sorted((" ".join(run).strip(" :.,;") for run in runs), key=len, reverse=True)
    distinct = set(complaints)
    return next((phrase for phrase in phrases if all(phrase in complaint for complaint in distinct)), "")


def _are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    """Two unknown flags are two mistakes, however many words their messages share."""
    is_close = len(one & other) >= _SHARED_WORDS * max(len(one), len(other))
    return is_close and not any(word.startswith("-") for word in one ^ other)


@lru_cache(maxsize=4096)
def fixed_words(complaint: str) -> frozenset[str]:
    return frozenset(re.findall(r"[\w-]+", _VARYING.sub(" ", complaint).lower()))


_CALLS_TO_A_HABIT = 3
_SESSIONS_WITH_NOTHING_IN_COMMON = 3


def with_habits(failures: Sequence[Failure], shell: ShellHistory) -> list[Failure]:
    found: dict[str, Fix] = {}
    unmended = [each for each in failures if each.run.complaint and not each.fix and each.run.trouble != Trouble.DENIED]
    for group in group_by_message(unmended):
        by_turn: dict[tuple[str, str], list[Fix]] = defaultdict(list)
        for fix in filter(None, (_next_step(failure, shell) for failure in group)):
            by_turn[fix.wrong.title, fix.right.title].append(fix)
        habits = (fixes for fixes in by_turn.values() if _is_habit(fixes) and 2 * len(fixes) >= len(group))
        found |= {fix.failed.key: fix for fixes in habits for fix in fixes}
    return [failure._replace(fix=failure.fix or found.get(failure.run.key)) for failure in failures]


def _next_step(failure: Failure, shell: ShellHistory) -> Fix | None:
    """The first thing that the agent did, and did not just look at, after the failure."""
    wrong = next(iter(suspects(failure.run, shell)), None)
    for run in failure.later[:_CALLS_TO_A_HABIT]:
        if not wrong or run.follows_an_edit:
            break
        for right in shell.steps_of(run):
            if not (shell.is_bystander(right) or shell.is_reader(right) or right.only_asks):
                is_other = run.result == RunResult.WORKED and "||" not in run.command and right.title != wrong.title
                setup = _setup(failure.run, run, right, shell)
                return Fix(failure.run, run, wrong, right, wrong.likeness(right), setup) if is_other else None
    return None


def _is_habit(fixes: list[Fix]) -> bool:
    on_one_subject = [fix for fix in fixes if _subject(fix.wrong) & _subject(fix.right)]
    return sessions_of(on_one_subject) >= MIN_SESSIONS or sessions_of(fixes) >= _SESSIONS_WITH_NOTHING_IN_COMMON


def _subject(step: PastCommand) -> set[str]:
    return {piece for word in step.call.operands[step.depth :] for piece in pieces_of(word)}
