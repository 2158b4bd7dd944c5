"""Words a mistake's lesson. It is made of commands that the agent ran and our own words, never of their output."""

import re
from collections import Counter
from collections.abc import Sequence

from recall.learning.complaints import missing_program
from recall.learning.evidence import Run
from recall.learning.mistakes.differences import Candidate, additions
from recall.learning.mistakes.failures import Fix
from recall.matching.shell.programs import base_name
from recall.matching.trigger import Trigger

# The shell's own errors, whose way out is the same whatever the program.
SHELL_REMEDIES = {
    "no matches found:": "zsh stops the whole command when an unquoted `*`, `?` or `[` matches no file. "
    "Quote the word, or look for the files with `find`.",
    "read-only variable:": "zsh reserves variable names such as `status`. Choose another name.",
    "cd:1: no such file or directory": "The shell stays in the folder of an earlier `cd`. Use an absolute path.",
}
NOT_INSTALLED = "That program is not on the PATH here. Do without it, or ask the user to install it."
_LONGEST_SHOWN = 160
_CONTEXT = 50


def for_command(candidate: Candidate, trigger: Trigger, failed: Run, fixes: Sequence[Fix]) -> str:
    if base_name(missing_program(failed.complaint)) == candidate.pattern:
        problem = f"`{candidate.command}` is not on the PATH here."
    else:
        conditions = [f"with `{candidate.fault.strip('*')}`"] * bool(candidate.fault)
        conditions += ["without " + " or ".join(f"`{word}`" for word in trigger.unless.split("|"))] * bool(
            trigger.unless
        )
        problem = f"`{candidate.command}` fails here {' and '.join(conditions)}".rstrip() + "."
    if not fixes:
        return f"{problem} Do without it, or ask the user to install it."
    wrong, right = _texts(_most_typical(fixes))
    return f"{problem} This worked: `{_around_change(right, wrong)}`"


def for_error(fixes: Sequence[Fix]) -> str:
    fix = _most_typical(fixes)
    wrong, right = _texts(fix)
    lesson = f"After this error from `{_around_change(wrong, right)}`, this worked: `{_around_change(right, wrong)}`"
    return "Check which folder the shell is in. " * fix.only_moves + lesson


def _texts(fix: Fix) -> tuple[str, str]:
    """The failing and the working command, or the whole calls if the change lies outside of it."""
    if fix.wrong.words == fix.right.words:
        return fix.failed.command, fix.run.command
    return fix.wrong.as_written(fix.failed.command), fix.right.as_written(fix.run.command)


def _most_typical(fixes: Sequence[Fix]) -> Fix:
    """The one whose additions most other fixes share, and of those the closest to what failed."""
    counts = Counter(addition for fix in fixes for addition in additions(fix))
    return max(fixes, key=lambda fix: (max((counts[word] - 1 for word in additions(fix)), default=0), fix.likeness))


def _around_change(text: str, other: str) -> str:
    """The command on one line; of a long one, its start and the place where it first differs from the other."""
    text, other = (re.sub(r"(?:\\\n|\s)+", " ", command).strip() for command in (text, other))
    if len(text) <= _LONGEST_SHOWN:
        return text
    same = next((at for at, pair in enumerate(zip(text, other, strict=False)) if pair[0] != pair[1]), len(other))
    if same < _LONGEST_SHOWN - _CONTEXT:
        return text[:_LONGEST_SHOWN] + "…"
    return f"{text[:_CONTEXT]}…{text[same - _CONTEXT : same + _CONTEXT]}" + "…" * (len(text) > same + _CONTEXT)
