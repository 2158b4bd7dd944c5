"""What each word of the `on` column means. Each check says where it found the pattern, or returns ""."""

from recall.matching.action import Action
from recall.matching.rule import NOTE, PAUSE, REGEX, Rule
from recall.text.words import count_whole, fold


class Match:
    __slots__ = ("pauses", "rule", "trigger", "where")

    def __init__(self, rule: Rule, trigger: str, where: str, pauses: bool) -> None:
        self.rule = rule
        self.trigger = trigger
        self.where = where
        """For `recall try` alone: it can quote the call, which the log never may."""
        self.pauses = pauses

    @property
    def mode(self) -> str:
        return PAUSE if self.pauses else NOTE


def match_rule(rule: Rule, action: Action, wrappers: list[str]) -> Match | None:
    if rule.paths and not _is_in_scope(rule, action):
        return None
    if rule.derived and action.file and rule.source.startswith(action.file + ":"):
        return None  # Writing a lesson down is not making the mistake.
    # `command` comes last, since it alone may lose the right to pause.
    for trigger in sorted(rule.triggers, key="command".__eq__):
        where = _regex(rule, trigger, action, wrappers) if rule.is_regex else CHECKS[trigger](rule, action, wrappers)
        if where:
            is_sure = trigger != "command" or rule.is_regex or action.script(wrappers).parsed
            return Match(rule, trigger, where, rule.mode == PAUSE and trigger in BEFORE_THE_CALL and is_sure)
    return None


def _is_in_scope(rule: Rule, action: Action) -> bool:
    from recall.matching.globs import list_matches

    return bool(action.file) and list_matches(rule.paths, action.file)


def _is_cancelled(rule: Rule, folded_text: str) -> bool:
    return any(fold(exception) in folded_text for exception in rule.exceptions)


def _any(rule: Rule, action: Action, wrappers: list[str]) -> str:
    pattern = fold(rule.pattern)
    found = any(pattern in text and not _is_cancelled(rule, text) for text in map(action.folded, action.texts))
    return "the text of the call" if found else ""


def _command(rule: Rule, action: Action, wrappers: list[str]) -> str:
    if not (action.tool and action.command):
        return ""
    from recall.matching.shell.patterns import shared_pattern

    script = action.script(wrappers)
    pattern, exceptions = shared_pattern(rule.pattern, script.programs), rule.exceptions
    return next((f"the command `{found.text}`" for found in script.commands if pattern.finds(found, exceptions)), "")


def _file(rule: Rule, action: Action) -> str:
    from recall.matching.globs import path_matches

    found = action.file and path_matches(rule.pattern, action.file) and not _is_cancelled(rule, fold(action.file))
    return f"the path {action.file}" if found else ""


def _path(rule: Rule, action: Action, wrappers: list[str]) -> str:
    return _file(rule, action) if action.writes else ""


def _read(rule: Rule, action: Action, wrappers: list[str]) -> str:
    return _file(rule, action) if action.reads else ""


def _content(rule: Rule, action: Action, wrappers: list[str]) -> str:
    pattern = fold(rule.pattern)
    for old, new in action.edits:
        before, added = count_whole(pattern, action.folded(old)), action.folded(new)
        if count_whole(pattern, added, stop_at=before + 1) > before and not _is_cancelled(rule, added):
            return "the added text"
    return ""


def _tool(rule: Rule, action: Action, wrappers: list[str]) -> str:
    from recall.matching.globs import name_matches

    found = action.tool and name_matches(rule.pattern, action.tool) and not _is_cancelled(rule, fold(action.tool))
    return f"the tool name {action.tool}" if found else ""


def _keywords(rule: Rule, action: Action, wrappers: list[str]) -> str:
    from recall.matching.keywords import found_together

    text = action.folded("\n".join(action.texts))
    words = found_together(rule.pattern, text)
    return "the words " + ", ".join(words) if words and not _is_cancelled(rule, text) else ""


def _prompt(rule: Rule, action: Action, wrappers: list[str]) -> str:
    pattern, text = (" ".join(words.split()) for words in (fold(rule.pattern), action.folded(action.prompt)))
    return "the prompt" if count_whole(pattern, text, stop_at=1) and not _is_cancelled(rule, text) else ""


def _error(rule: Rule, action: Action, wrappers: list[str]) -> str:
    text = action.folded(action.output)
    if fold(rule.pattern) not in text or _is_cancelled(rule, text):
        return ""
    if action.failed:
        return "the error"
    return "" if action.script(wrappers).only_reads() else "the output"


def _regex(rule: Rule, trigger: str, action: Action, wrappers: list[str]) -> str:
    from recall.matching.regexes import check

    where = check(rule, trigger, action, _is_cancelled)
    return "" if where and trigger == "error" and not action.failed and action.script(wrappers).only_reads() else where


CHECKS = {
    "any": _any,
    "command": _command,
    "path": _path,
    "content": _content,
    "tool": _tool,
    "read": _read,
    "keywords": _keywords,
    "prompt": _prompt,
    "error": _error,
}
BEFORE_THE_CALL = frozenset(CHECKS) - {"prompt", "error"}
ON_WORDS = (*CHECKS, REGEX)
