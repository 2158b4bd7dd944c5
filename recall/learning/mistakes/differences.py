"""What sets a failing command apart from the variant that worked, as patterns and exceptions to try."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recall.engine.shell.lexer import is_assignment
from recall.engine.shell.programs import base_name
from recall.learning.complaints import missing_program, names
from recall.learning.evidence import Run
from recall.learning.mistakes.failures import Fix
from recall.learning.shell_history import PastCommand, as_pattern, pieces_of
from recall.text.secrets import REDACTED

_MAX_FAULTS = 8
_MAX_WORD = 80


class CommandCandidate(NamedTuple):
    """A pattern in two parts: the command that was meant, and what was wrong in it, if anything."""

    command: str
    fault: str = ""
    is_named: bool = False
    """Whether the error itself points at the fault."""
    oddness: int = 0
    """How far `command` is from naming just the thing that is being done."""

    @property
    def pattern(self) -> str:
        return f"{self.command} {self.fault}".strip()


def candidates(failed: Run, fix: Fix | None) -> Iterator[CommandCandidate]:
    if missing := missing_program(failed.complaint):
        yield CommandCandidate(as_pattern([base_name(missing)]), is_named=True)
    if not fix or fix.wrong.words == fix.right.words or (missing and missing in fix.wrong.words):
        return
    wrong, program = fix.wrong, fix.wrong.call.written
    if dropped := [word for word in wrong.wrappers if word not in fix.right.wrappers]:
        yield CommandCandidate(as_pattern([*dropped, program, *wrong.verbs[: wrong.depth]]), is_named=True)
    faults = sorted(_faults(failed.complaint, fix), key=lambda fault: not fault[1])[:_MAX_FAULTS]
    for depth in range(len(wrong.verbs) + 1):
        command = as_pattern([program, *wrong.verbs[:depth]])
        oddness = abs(depth - wrong.depth)
        if depth >= wrong.depth or _launchers(fix):
            verb = wrong.verbs[depth - 1] if depth else ""
            yield CommandCandidate(
                command, "", verb not in fix.right.arguments and names(failed.complaint, verb), oddness
            )
        for words, is_named in faults:
            if words[-1] not in wrong.verbs:
                yield CommandCandidate(command, as_pattern(words), is_named, oddness)


def additions(fix: Fix) -> list[str]:
    """What the working variant has and the failing one lacks, each as an alternative of `unless`."""
    wrong, right = fix.wrong, fix.right
    flags = [spelling for name, spelling, _ in right.call.flags if not wrong.call.has_flag(name)]
    words = [word for word in right.call.operands if word not in wrong.arguments and not right.flag_before(word)]
    words = [word for word in words if re.fullmatch(r"[A-Za-z][A-Za-z:_-]{2,30}|\w+=.*", word)]
    return [*_launchers(fix), *flags, *(_name_only(word) for word in words)]


def _launchers(fix: Fix) -> list[str]:
    """New variables and wrappers in front of the program, or another spelling of it."""
    wrong, right = fix.wrong, fix.right
    found = [_name_only(word) for word in right.before if is_assignment(word) and word not in wrong.before]
    if (wrappers := right.wrappers) and not set(wrappers) <= set(wrong.before):
        is_two_words = re.fullmatch("[a-z]+|-m", "".join(wrappers[1:2])) and wrappers[1] not in wrong.before
        found.append(" ".join(wrappers[: 2 if is_two_words else 1]))
    return found if right.name in wrong.name else [*found, right.name]


def _name_only(word: str) -> str:
    return word.partition("=")[0] + "=" if is_assignment(word) else word


def _faults(complaint: str, fix: Fix) -> Iterator[tuple[list[str], bool]]:
    """Words that the fix dropped, and whether the complaint names them."""
    wrong, right = fix.wrong, fix.right
    for name, spelling, _ in wrong.call.flags:
        if not right.call.has_flag(name):
            yield [spelling], names(complaint, spelling)
    for word in wrong.arguments:
        if word not in right.arguments and (word == "--" or "=" in word or not word.startswith("-")):
            flag = wrong.flag_before(word)
            for form, is_named in _forms(word, complaint, right):
                yield [flag, form] if flag and not form.startswith("*") else [form], is_named


def _forms(word: str, complaint: str, right: PastCommand) -> Iterator[tuple[str, bool]]:
    """The word with its numbers left open, and each part of it that the complaint names."""
    if len(word) <= _MAX_WORD and word.split() == [word] and REDACTED not in word and "*" not in word:
        general = re.sub(r"(?<![^/=#-])(?:\d+|[\da-f]{7,})(?![^/?.-])", "*", word)
        if general.strip("*"):
            yield general, names(complaint, word.rpartition("=")[2])
    kept = {piece for argument in right.arguments for piece in pieces_of(argument)}
    flag = word.partition("=")[0] + "=" if word.startswith("-") else ""
    for piece in dict.fromkeys(pieces_of(word)):
        is_dropped = piece != word and piece not in kept and len(piece) > 2
        if is_dropped and piece in complaint and re.search(rf"""['"`‘]{piece}['"`’]|: {piece}$""", complaint):
            yield f"{flag}*{piece}*", True
