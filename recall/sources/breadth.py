"""Whether a trigger would fire on ordinary work, judged from its pattern alone."""

import re

from recall.engine.globs import name_matches, path_matches
from recall.engine.regexes import Regex
from recall.model.tools import BASH, EDIT, READ, WRITE
from recall.model.trigger import TriggerColumns
from recall.problems import PatternError
from recall.sources.distinctive import is_common
from recall.text.words import fold, is_unspaced

# Nearly every session runs these. `npm`, `pip` and `python` are not here, as "use pnpm" is a fair lesson.
_EVERYDAY_PROGRAMS = frozenset({"cat", "cd", "echo", "git", "head", "ls", "pwd", "tail", "test", "true"})
_EVERYDAY_TOOLS = (BASH, EDIT, READ, WRITE)
_UNRELATED_FILES = ("one/two/three.abc", "four/five/six.xyz")
_ORDINARY_TEXTS = (
    "git status",
    "cd src && ls -la",
    "src/main.py",
    "def main():\n    return 0\n",
    "const total = items.length;",
    "Please fix the test.",
)
_SHORTEST_SUBSTRING = 4


def why_too_broad(rule: TriggerColumns) -> str:
    """The reason, with its fix, or "" if the rule is specific enough."""
    if rule.only_if:
        return ""  # The circumstances narrow it, which `recall backtest` can measure.
    try:
        checks = [_regex] if rule.is_regex else [_CHECKS[trigger] for trigger in rule.triggers if trigger in _CHECKS]
        reasons = (check(rule) for check in checks)
        return next((f"`{rule.pattern}` {reason}" for reason in reasons if reason), "")
    except PatternError:
        return ""  # Such a rule is unusable, which the build reports.


def _substring(rule: TriggerColumns) -> str:
    text = fold(rule.pattern)
    if is_common(text) or text in _EVERYDAY_PROGRAMS:
        return "is an everyday word; name the exact command, call or flag that goes wrong"
    if _length(text) < _SHORTEST_SUBSTRING:
        return "is so short that it is found inside unrelated text; lengthen it, or use on=command or on=content"
    return ""


def _content(rule: TriggerColumns) -> str:
    text = fold(rule.pattern)
    if _length(text) < (2 if rule.paths else 3):
        return "is in almost any file; add the code around it"
    if is_common(text) and not rule.paths:
        return "is an everyday word; add the code around it, or limit the rule with `paths`"
    return ""


def _command(rule: TriggerColumns) -> str:
    program, *arguments = [word for word in rule.pattern.split() if word.strip("*")] or ["*"]
    if arguments or not (program in _EVERYDAY_PROGRAMS or ("*" in program and len(program.replace("*", "")) < 2)):
        return ""
    return "runs in almost every session; add the subcommand or flag that goes wrong"


def _file(rule: TriggerColumns) -> str:
    if rule.paths or not all(path_matches(rule.pattern, path) for path in _UNRELATED_FILES):
        return ""
    return "matches every file; name a folder or a kind of file, such as db/migrations/**"


def _tool(rule: TriggerColumns) -> str:
    tool = next((tool for tool in _EVERYDAY_TOOLS if name_matches(rule.pattern, tool)), "")
    return f"matches every {tool} call; use on=command, path or content" if tool and not rule.paths else ""


def _prompt(rule: TriggerColumns) -> str:
    return "is in many unrelated prompts; use words that name the task" if _is_vague(rule.pattern, 1) else ""


def _error(rule: TriggerColumns) -> str:
    is_vague = _is_vague(rule.pattern, 2) or fold(rule.pattern).strip(":") in ("exception", "warning", "traceback")
    return "is in many unrelated outputs; quote more of the message" if is_vague else ""


def _regex(rule: TriggerColumns) -> str:
    regex = Regex(rule.pattern)
    found = [text for text in _ORDINARY_TEXTS if regex.finds(text)]
    if rule.paths or not (len(found) > 1 or (regex.finds("git") and regex.finds("a git b"))):
        return ""
    return "matches ordinary text; add the exact words that go wrong"


def _is_vague(pattern: str, most_words: int) -> bool:
    words = re.findall(r"\w+", fold(pattern))
    is_empty = all(is_common(word) or (word.isalpha() and _length(word) < 3 and pattern.islower()) for word in words)
    return _length(pattern) < 2 or (len(words) <= most_words and is_empty)


def _length(text: str) -> int:
    """A Chinese or Japanese character says as much as two letters."""
    return len(text) + sum(map(is_unspaced, text))


_CHECKS = {
    "any": _substring,
    "content": _content,
    "command": _command,
    "path": _file,
    "read": _file,
    "tool": _tool,
    "prompt": _prompt,
    "error": _error,
}
