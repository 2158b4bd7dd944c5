"""Rules with `regex` in `on`. RE2 runs them in linear time, and is loaded only when one is a candidate."""

import time

from recall.matching import Action
from recall.matching.rule import Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_INSTRUCTIONS = 5000
# Linear time is still instructions times bytes at worst, so one search and one call each have a budget.
MAX_STEPS = 50_000_000
MAX_SECONDS_A_CALL = 1.0
_MAX_COUNTED = 200
_REMEDIES = {
    ("(?=", "(?!", "(?<"): "RE2 has no lookahead or lookbehind; put the text to rule out in `unless`",
    tuple(f"\\{digit}" for digit in range(1, 10)): "RE2 has no backreferences; spell out the alternatives",
    ("\\Z",): "write \\z for the end of the text",
    ("\\u", "\\U"): "write the character itself, or \\x{20AC}",
}


class RegexError(ValueError):
    pass


class Regex:
    def __init__(self, pattern: str) -> None:
        try:
            import re2
        except ImportError:
            remedy = "Install google-re2, or drop `regex` to match plain text"
            raise RegexError(f"the regex cannot be run, as RE2 cannot be loaded. {remedy}") from None

        options = re2.Options()
        options.case_sensitive, options.log_errors, options.never_capture = False, False, True
        try:
            self._compiled = re2.compile(_encode(pattern), options)
        except re2.error as error:
            raise RegexError(_explained(error.args[0].decode(errors="replace"))) from None
        if self._compiled.programsize > MAX_INSTRUCTIONS:
            raise RegexError("the regex is too large to run on every call; use * or + in place of large counts")
        self._reach: int = MAX_STEPS // self._compiled.programsize

    def finds(self, text: str) -> bool:
        return self._compiled.search(_encode(text), 0, self._reach) is not None

    def first_in(self, text: str) -> str:
        found = self._compiled.search(_encode(text), 0, self._reach)
        return str(found[0].decode(errors="replace")) if found else ""

    def is_more_often_in(self, new: str, old: str, deadline: float) -> bool:
        before = self._compiled.finditer(_encode(old), 0, self._reach)
        after = self._compiled.finditer(_encode(new), 0, self._reach)
        for _ in zip(range(_MAX_COUNTED), after, strict=False):
            if next(before, None) is None:
                return True
            if time.thread_time() > deadline:
                break
        return False


def check(rule: Rule, trigger: str, action: Action, is_cancelled: "Callable[[Rule, str], bool]") -> str:
    """Where the regex was found, or ""."""
    where, texts = _fields(trigger, action)
    fields = [(old, new) for old, new in texts if new and not is_cancelled(rule, action.folded(new))]
    if not fields:
        return ""
    deadline = action.regex_deadline = action.regex_deadline or time.thread_time() + MAX_SECONDS_A_CALL
    for old, new in fields:
        if time.thread_time() > deadline:
            break
        regex = Regex(rule.pattern)
        if regex.is_more_often_in(new, old, deadline) if old else regex.finds(new):
            return where
    return ""


def _fields(trigger: str, action: Action) -> tuple[str, list[tuple[str, str]]]:
    """What to call the field, and its texts, each after the text that it replaces."""
    if trigger == "content":
        return "the added text", action.edits
    # With a leading slash too, so that both `^src/` and `/tests/` work.
    where, texts = {
        "any": ("the text of the call", action.texts),
        "command": ("the command line", [action.command] if action.tool else []),
        "path": (f"the path {action.file}", [action.file, *action.texts[:1]] if action.writes else []),
        "read": (f"the path {action.file}", [action.file, "/" + action.file] if action.reads and action.file else []),
        "tool": (f"the tool name {action.tool}", [action.tool]),
        "prompt": ("the prompt", [action.prompt]),
        "stop": ("the reply", [action.reply]),
        "error": ("the error" if action.failed else "the output", [action.output]),
    }[trigger]
    return where, [("", text) for text in texts]


def _explained(error: str) -> str:
    culprit = error.partition(": ")[2]
    remedy = next((remedy for starts, remedy in _REMEDIES.items() if culprit.startswith(starts)), "")
    return f"the regex cannot be run ({error[:80]}). " + (remedy or "Correct it, or drop `regex` to match plain text")


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")
