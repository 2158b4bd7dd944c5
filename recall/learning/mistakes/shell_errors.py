"""The shell's own errors, whose way out is the same whatever the program."""

import re
from collections.abc import Iterator, Sequence

from recall.learning.evidence import Run
from recall.learning.mistakes.failures import MIN_SESSIONS, Failure, sessions_of
from recall.learning.proposal import MISTAKE, Proposal, make_proposal
from recall.learning.shell_history import backtest_of
from recall.model.trigger import Trigger

_WRONG_FOLDER = "The shell stays in the folder of an earlier `cd`. Use an absolute path."
_REMEDIES = {
    Trigger("no matches found:", "error"): "zsh stops the whole command when an unquoted `*`, `?` or `[` matches no "
    "file. Quote the word, or look for the files with `find`.",
    Trigger("read-only variable:", "error"): "zsh reserves variable names such as `status`. Choose another name.",
    Trigger("cd:1: no such file or directory", "error"): _WRONG_FOLDER,
    Trigger("cd: .+: No such file or directory", "error,regex"): _WRONG_FOLDER,
    Trigger("= not found", "error"): "zsh takes an unquoted word that starts with `=` for the name of a program. "
    "Quote it, as in `echo '==='`.",
}


def has_a_fixed_remedy(run: Run) -> bool:
    return any(re.search(trigger.pattern, run.complaint) for trigger in _REMEDIES)


def find_shell_errors(failures: Sequence[Failure]) -> Iterator[Proposal]:
    for trigger, remedy in _REMEDIES.items():
        alike = [failure for failure in failures if re.search(trigger.pattern, failure.run.complaint)]
        if sessions_of(alike) >= MIN_SESSIONS:
            evidence = [failure.evidence() for failure in alike]
            yield make_proposal(MISTAKE, trigger, remedy, evidence, backtest_of(failure.run for failure in alike))
