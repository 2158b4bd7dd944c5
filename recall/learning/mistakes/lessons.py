"""Words a mistake's lesson. It is made of commands that the agent ran and our own words, never of their output."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from recall.engine.shell.programs import base_name
from recall.learning.complaints import Trouble, missing_program
from recall.learning.evidence import Run
from recall.learning.mistakes.differences import CommandCandidate, additions
from recall.learning.mistakes.failures import MIN_SESSIONS, Failure, Fix, sessions_of
from recall.learning.mistakes.quoting import as_shown, change_in_a_script, working_command
from recall.learning.mistakes.safety import is_more_drastic
from recall.model.trigger import Trigger

_ASK_FOR_IT = "Do without it, or ask the user to install it."
NOT_INSTALLED = f"That program is not on the PATH here. {_ASK_FOR_IT}"


def for_command(
    candidate: CommandCandidate, trigger: Trigger, failed: Run, fixes: Sequence[Fix], failures: Sequence[Failure] = ()
) -> str:
    if base_name(missing_program(failed.complaint)) == candidate.pattern:
        return f"`{candidate.command}` is not on the PATH here. {_advice(fixes, failures) or _ASK_FOR_IT}"
    conditions = []
    if candidate.fault:
        conditions.append(f"with `{candidate.fault.strip('*')}`")
    if trigger.unless:
        conditions.append("without " + " or ".join(f"`{word}`" for word in trigger.unless.split("|")))
    verb = "is denied by a permission rule" if failed.trouble == Trouble.DENIED else "fails"
    problem = f"`{candidate.command}` {verb} here {' and '.join(conditions)}".rstrip()
    return f"{problem}. {_advice(fixes, failures)}".rstrip()


def for_error(fixes: Sequence[Fix], failures: Sequence[Failure] = ()) -> str:
    return f"This error has come from `{fixes[0].wrong.title}` before. {_advice(fixes, failures)}".rstrip()


def _advice(fixes: Sequence[Fix], failures: Sequence[Failure]) -> str:
    """Empty where we are unsure of the fix: the evidence then speaks for itself."""
    if not (fix := _usual(fixes)):
        return ""
    change = change_in_a_script(fix)
    looks_the_same = as_shown(fix.wrong, fix.failed.command) == as_shown(fix.right, fix.run.command)
    if looks_the_same and not (change or fix.setup):
        return ""
    advice = f"This worked{f', {change} in the text' if change else ''}: `{working_command(fix, failures)}`"
    return f"Check which folder the shell is in. {advice}" if fix.moves else advice


def _usual(fixes: Sequence[Fix]) -> Fix | None:
    """A fix that does the job that most of them did. For another job than the one that failed, it takes two."""
    by_job: dict[tuple[str, ...], list[Fix]] = defaultdict(list)
    for fix in fixes:
        is_the_same_job = fix.wrong.call.operands[: fix.wrong.depth] == fix.right.call.operands[: fix.wrong.depth]
        is_only_relaunched = fix.wrong.arguments == fix.right.words
        by_job[() if is_the_same_job or is_only_relaunched else (fix.right.title,)].append(fix)
    job, usual = max(by_job.items(), key=lambda item: (sessions_of(item[1]), not item[0]), default=((), []))
    if 2 * sessions_of(usual) < sessions_of(fixes) or (job and sessions_of(usual) < MIN_SESSIONS):
        return None
    safe = [fix for fix in usual if not any(is_more_drastic(fix.wrong, step) for step in (*fix.setup, fix.right))]
    counts = Counter(addition for fix in safe for addition in additions(fix))
    setups = Counter(tuple(step.title for step in fix.setup) for fix in safe)

    def typicality(fix: Fix) -> tuple[int, int, int, float]:
        shared = max((counts[word] - 1 for word in additions(fix)), default=0)
        return shared, setups[tuple(step.title for step in fix.setup)], -len(fix.setup), fix.likeness

    return max(safe, key=typicality, default=None)
