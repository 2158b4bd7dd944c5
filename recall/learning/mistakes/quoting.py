"""Shows a command in a lesson: on one line, without its scripts, and with no word that held for one session only."""

import re
import shlex
from collections.abc import Sequence

from recall.learning.mistakes.failures import MIN_SESSIONS, Failure, Fix
from recall.learning.shell_history import PastCommand, pieces_of

_LONGEST_COMMAND, _LONGEST_TEXT = 200, 40
_MOST_PIECES_CHANGED = 2
_OPTION = re.compile(r"[\w-]+=|-[\w-]*$")


def working_command(fix: Fix, failures: Sequence[Failure]) -> str:
    """The one command that was mended, after what was newly done before it. The rest of the call is no part of it."""
    words = [_in_general(word, fix, failures) for word in fix.right.words]
    steps = [as_shown(step, fix.run.command) for step in fix.setup]
    text = " && ".join([*steps, _line(fix.right, words, fix.run.command)])
    return text if len(text) <= _LONGEST_COMMAND else text[:_LONGEST_COMMAND].rpartition(" ")[0] + " …"


def change_in_a_script(fix: Fix) -> str:
    """In words, what the fix changed in text that is too long to show, if that is little."""
    steps = fix.wrong, fix.right
    had, has = ({piece for word in step.words if _is_long(word) for piece in pieces_of(word)} for step in steps)
    changes = {"with": has - had, "without": had - has}
    if not (had and has) or any(len(pieces) > _MOST_PIECES_CHANGED for pieces in changes.values()):
        return ""
    listed = {label: ", ".join(f"`{piece[:40]}`" for piece in sorted(pieces)) for label, pieces in changes.items()}
    return " and ".join(f"{label} {pieces}" for label, pieces in listed.items() if pieces)


def as_shown(step: PastCommand, call: str) -> str:
    return _line(step, step.words, call)


def _line(step: PastCommand, words: list[str], call: str) -> str:
    if step.name in ("cd", "pushd"):  # An absolute path is one machine's.
        words = [re.sub(r"^(?:~|[A-Z]:)?[/\\].*(?=[/\\].)", "…", word) for word in words]
    shown = [_quoted(word, call) for word in words]
    return " ".join([*shown, "<<…"] if step.command.simple.stdin else shown)


def _is_long(word: str) -> bool:
    return "\n" in word or (" " in word and len(word) > _LONGEST_TEXT)


def _quoted(word: str, call: str) -> str:
    """As the call had it."""
    option = _option_of(word)
    value = word.removeprefix(option)
    if _is_long(word):
        return f"{option}…"
    forms = (f"{a}{quote}{b}{quote}" for a, b in (("", word), (option, value)) for quote in "'\"")
    return next((form for form in forms if form in call), shlex.quote(word) if " " in word else word)


def _in_general(word: str, fix: Fix, failures: Sequence[Failure]) -> str:
    right, option = fix.right, _option_of(word)
    value = word.removeprefix(option)
    if word in (right.name, *right.wrappers, *right.verbs[: right.depth]) or not value or _is_long(word):
        return word
    if re.search(rf"\bbranch \W?{re.escape(value)}(?![\w/-])", fix.failed.complaint):
        return f"{option}<branch>"
    if word in fix.wrong.words and not re.search(r"[\d/ -]", value):
        return word  # A plain word that was only carried over is a fair example.
    parts = [_part_in_general(part, fix, failures) for part in ([value] if " " in value else value.split("/"))]
    return option + re.sub(r"(<name>/)+<name>", "<name>", "/".join(parts))


def _part_in_general(part: str, fix: Fix, failures: Sequence[Failure]) -> str:
    mended = {failure.run.session for failure in failures if failure.fix}
    is_new = part not in fix.failed.command + fix.failed.complaint
    if not pieces_of(part) or (is_new and len(mended) < MIN_SESSIONS and not re.search(r"[\d-]", part)):
        return part  # There is no other fix to hold it against.
    whole = re.compile(rf"(?<![\w-]){re.escape(part)}(?![\w-])")
    calls = [(each.run.session, f"{each.run.command} {each.fix.run.command if each.fix else ''}") for each in failures]
    is_lasting = len({session for session, call in calls if whole.search(call)}) >= MIN_SESSIONS
    return part if is_lasting else "<number>" if part.isdigit() else "<name>"


def _option_of(word: str) -> str:
    """The `--name=` or `NAME=` that it opens with, or all of a flag."""
    found = _OPTION.match(word)
    return found[0] if found else ""
