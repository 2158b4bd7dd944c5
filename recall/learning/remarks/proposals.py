"""Rules from the user's own words: standing instructions, and their reasons for rejecting a call."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from recall.learning.evidence import Remark
from recall.learning.proposal import INSTRUCTION, REJECTION, Evidence, Proposal, make_proposal, plain_words
from recall.learning.remarks.instructions import standing_instructions
from recall.learning.remarks.triggers import trigger_for, trigger_in
from recall.learning.shell_history import ShellHistory, backtest_of
from recall.model.trigger import Trigger


def propose_for_remarks(remarks: Sequence[Remark], shell: ShellHistory) -> Iterator[Proposal]:
    """Remarks with one trigger, or in the same words, make one proposal, in the latest wording."""
    groups: dict[object, list[tuple[Remark, Trigger]]] = defaultdict(list)
    first_with: dict[str, object] = {}
    for remark, trigger in _tied(remarks, shell):
        words = plain_words(remark.words)
        key = first_with.setdefault(words, trigger if remark.tool else words)
        groups[key].append((remark, trigger))
    for group in groups.values():
        yield _proposal(group, shell)


def _tied(remarks: Sequence[Remark], shell: ShellHistory) -> Iterator[tuple[Remark, Trigger]]:
    for remark in remarks:
        if not remark.tool:
            yield remark, trigger_in(remark.words, shell)
        elif (trigger := trigger_for(remark, shell)).pattern:
            yield remark, trigger
        else:
            for words in standing_instructions(remark.words):
                yield remark._replace(words=words, tool="", subject=""), trigger_in(words, shell)


def _proposal(group: Sequence[tuple[Remark, Trigger]], shell: ShellHistory) -> Proposal:
    remark, trigger = group[-1]
    backtest = backtest_of(shell.past(trigger)) if trigger.on == "command" else None
    lesson = f"The user rejected such a call, saying: {remark.words}" if remark.tool else remark.words
    evidence = [Evidence.of_remark(remark) for remark, _ in group]
    return make_proposal(REJECTION if remark.tool else INSTRUCTION, trigger, lesson, evidence, backtest)
