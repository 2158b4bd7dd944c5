"""What each word of the `on` column means. Each check says where it found the pattern, or returns ""."""

from recall.matching import Action
from recall.matching.rule import NOTE, PAUSE, REGEX, STOP, Rule
from recall.text import count_whole, fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from recall.matching.shell import Command


class Match:
    """A rule's pattern, found at one place of an action. The session fills in the fields of the second group."""

    part: Action | None = None
    """The action, or its part for one file."""
    command: "Command | None" = None
    """The shell command, if the place is one."""

    reason = ""
    """Why its condition holds, in a few words."""
    slot = ""
    """What showing it spends, if not the whole lesson."""
    epoch: list[int] | None = None
    """The slot is armed again once this has risen."""
    turn: list[int] | None = None
    last_activity = 0
    names_a_missed_step = False

    def __init__(self, rule: Rule, trigger: str, where: str, pauses: bool) -> None:
        self.rule = rule
        self.trigger = trigger
        self.where = where
        """For `recall try` alone: it can quote the call, which the log never may."""
        self.pauses = pauses

    @property
    def mode(self) -> str:
        return PAUSE if self.pauses else NOTE

    def copy(self) -> "Match":
        copy = Match(self.rule, self.trigger, self.where, self.pauses)
        vars(copy).update(vars(self))
        return copy


def match_rule(rule: Rule, action: Action, wrappers: list[str]) -> Match | None:
    """The first place where the pattern is, whatever the rule's condition says."""
    return next(places_of(rule, action, wrappers), None)


def places_of(rule: Rule, action: Action, wrappers: list[str]) -> "Iterator[Match]":
    # `command` comes last, since it may lose the right to pause.
    for trigger in sorted(rule.triggers, key="command".__eq__):
        needs_parsing = trigger == "command" and not rule.is_regex
        for part in _parts_seen_by(trigger, rule, action, wrappers):
            for where, command in _found_in(part, trigger, rule, action, wrappers):
                is_sure = not (needs_parsing or part.step) or action.script(wrappers).parsed
                may_pause = trigger in BEFORE_THE_CALL and is_sure and not action.prompt
                match = Match(rule, trigger, where, rule.mode == PAUSE and may_pause)
                match.part, match.command = part, command
                yield match


def _parts_seen_by(trigger: str, rule: Rule, action: Action, wrappers: list[str]) -> list[Action]:
    parts = [action, *action.parts]
    if trigger in ("path", "content", "read") or (rule.paths and trigger in ("any", "keywords")):
        parts += action.shell_parts(trigger != "read", wrappers)
    if rule.paths:
        from recall.matching.globs import list_matches

        parts = [part for part in parts if part.file and list_matches(*_in_one_case(rule.paths, part))]
    # Writing a lesson down is not making the mistake.
    return (
        [part for part in parts if not (part.file and rule.source.startswith(part.file + ":"))]
        if rule.derived
        else parts
    )


def _found_in(
    part: Action, trigger: str, rule: Rule, action: Action, wrappers: list[str]
) -> "list[tuple[str, Command | None]]":
    if trigger == "command" and not rule.is_regex:
        return [(f"the command `{command.text}`", command) for command in _commands(rule, part, wrappers)]
    where = _regex(rule, trigger, part, action, wrappers) if rule.is_regex else CHECKS[trigger](rule, part, wrappers)
    if not where:
        return []
    if part.step:
        return [(where, part.step.command)]
    # A condition is asked where the text stands, so that `pytest && git commit` counts the test.
    commands = _commands_with_text(rule, part, wrappers) if rule.only_if and trigger in ("any", "command") else []
    return [(where, command) for command in commands] or [(where, None)]


def _commands(rule: Rule, action: Action, wrappers: list[str]) -> "list[Command]":
    if not (action.tool and action.command):
        return []
    from recall.matching.shell.patterns import shared_pattern

    script = action.script(wrappers)
    pattern, exceptions = shared_pattern(rule.pattern, script.programs), rule.exceptions
    return [command for command in script.commands if pattern.finds(command, exceptions)]


def _commands_with_text(rule: Rule, action: Action, wrappers: list[str]) -> "list[Command]":
    commands = action.script(wrappers).commands if action.command else []
    if rule.is_regex:
        from recall.matching.regexes import Regex

        finds = Regex(rule.pattern).finds
        return [command for command in commands if finds(command.text)]
    return [command for command in commands if fold(rule.pattern) in fold(command.text)]


def _in_one_case(globs: str, action: Action) -> tuple[str, str]:
    return (fold(globs), fold(action.file)) if action.ignores_case else (globs, action.file)


def _is_cancelled(rule: Rule, folded_text: str) -> bool:
    return any(fold(exception) in folded_text for exception in rule.exceptions)


def _any(rule: Rule, action: Action, wrappers: list[str]) -> str:
    pattern = fold(rule.pattern)
    found = any(pattern in text and not _is_cancelled(rule, text) for text in map(action.folded, action.texts))
    return "the text of the call" if found else ""


def _file(rule: Rule, action: Action) -> str:
    from recall.matching.globs import path_matches

    found = (
        action.file and path_matches(*_in_one_case(rule.pattern, action)) and not _is_cancelled(rule, fold(action.file))
    )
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
    pattern, text = _spaced(fold(rule.pattern)), _spaced(action.folded(action.prompt))
    return "the prompt" if count_whole(pattern, text, stop_at=1) and not _is_cancelled(rule, text) else ""


def _error(rule: Rule, action: Action, wrappers: list[str]) -> str:
    text = action.folded(action.output)
    if fold(rule.pattern) not in text or _is_cancelled(rule, text):
        return ""
    if action.failed:
        return "the error"
    return "" if action.script(wrappers).only_reads() else "the output"


def _stop(rule: Rule, action: Action, wrappers: list[str]) -> str:
    text = _spaced(action.folded(action.reply))
    if not action.stops or _is_cancelled(rule, text):
        return ""
    if rule.pattern == "*":
        return "the end of the turn"
    return "the reply" if any(count_whole(choice, text, stop_at=1) for choice in stop_choices(rule.pattern)) else ""


def stop_choices(pattern: str) -> list[str]:
    return [choice for part in fold(pattern).split("|") if (choice := _spaced(part))]


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _regex(rule: Rule, trigger: str, part: Action, action: Action, wrappers: list[str]) -> str:
    from recall.matching.regexes import check

    part.regex_deadline = action.regex_deadline
    where = check(rule, trigger, part, _is_cancelled)
    action.regex_deadline = part.regex_deadline
    return "" if where and trigger == "error" and not part.failed and part.script(wrappers).only_reads() else where


CHECKS = {
    "any": _any,
    "path": _path,
    "content": _content,
    "tool": _tool,
    "read": _read,
    "keywords": _keywords,
    "prompt": _prompt,
    "error": _error,
    STOP: _stop,
}
TRIGGERS = ("any", "command", *list(CHECKS)[1:])
BEFORE_THE_CALL = frozenset(TRIGGERS) - {"prompt", "error", STOP}
ON_WORDS = (*TRIGGERS, REGEX)
