"""Usage errors that came back in another session, and what worked instead."""

from collections.abc import Iterator

from recall.learning.evidence import Run
from recall.learning.mistakes.command_rules import find_command_rules
from recall.learning.mistakes.error_rules import find_error_rules
from recall.learning.mistakes.failures import find_failures, with_habits
from recall.learning.mistakes.shell_errors import find_shell_errors, has_a_fixed_remedy
from recall.learning.proposal import Proposal
from recall.learning.shell_history import ShellHistory


def propose_for_mistakes(shell: ShellHistory) -> Iterator[Proposal]:
    failures = find_failures(shell)
    yield from find_shell_errors(failures)
    failures = with_habits([failure for failure in failures if not has_a_fixed_remedy(failure.run)], shell)
    foreseen: set[Run] = set()
    for finding in find_command_rules(failures, shell):
        foreseen.update(failure.run for failure in finding.failures)
        yield finding.proposal()
    unforeseen = [failure for failure in failures if failure.run not in foreseen]
    yield from find_error_rules(unforeseen, shell)
