"""Finds the rules that can never fire because no wired hook would see their call."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from recall.hosts.claude_code.payloads import INTENT_TOOLS, READING_TOOLS, SHELL_TOOLS, WRITING_TOOLS
from recall.hosts.claude_code.settings import Settings, WiredHook, project_settings_paths, user_settings_path
from recall.hosts.claude_code.wiring import hook_groups, matcher_admits, this_install
from recall.matching.globs import expand_braces, name_matches
from recall.matching.regex_syntax import required_literals
from recall.matching.regexes import Regex
from recall.problems import Problem, RecallError
from recall.project.homes import Project
from recall.sources import PlacedRule

_TOOLS_BY_TRIGGER = {
    "any": INTENT_TOOLS,
    "keywords": INTENT_TOOLS,
    "command": SHELL_TOOLS,
    "path": WRITING_TOOLS,
    "content": WRITING_TOOLS,
    "read": READING_TOOLS,
}
_EVENTS_BY_TRIGGER = {"prompt": ("UserPromptSubmit",), "error": ("PostToolUse", "PostToolUseFailure")}


class Wiring(NamedTuple):
    files: list[Settings]
    unreadable: list[str]

    @property
    def hooks(self) -> list[WiredHook]:
        return [hook for settings in self.files for hook in settings.wired_hooks()]

    @property
    def plugin(self) -> str:
        """The id of our plugin, such as `recall@recall`, if it is enabled."""
        listed = (settings.data.get("enabledPlugins") for settings in reversed(self.files))
        plugins = {id: is_on for found in listed if isinstance(found, dict) for id, is_on in found.items()}
        return next((id for id, is_on in plugins.items() if is_on and id.startswith("recall@")), "")


def read_wiring(project: Project) -> Wiring:
    wiring = Wiring([], [])
    for path in (*project_settings_paths(project), user_settings_path()):
        try:
            wiring.files.append(Settings(path))
        except RecallError as error:
            wiring.unreadable.append(str(error))
    return wiring


def unreachable_rules(rules: Sequence[PlacedRule], hooks: list[WiredHook], extra_tools: Sequence[str]) -> list[Problem]:
    """Judged by the hooks that are wired or, if none is, by those that `recall init` would wire."""
    matchers = [(hook.event, hook.matcher) for hook in hooks]
    if not hooks:
        matchers = [
            (event, group.get("matcher", "")) for event, group in hook_groups(this_install(), extra_tools).items()
        ]

    @cache
    def is_reached(trigger: str, tool_pattern: str, is_regex: bool) -> bool:
        if trigger in _EVENTS_BY_TRIGGER:
            return any(event in _EVENTS_BY_TRIGGER[trigger] for event, _ in matchers)
        tools = _TOOLS_BY_TRIGGER.get(trigger) or (_tools_found if is_regex else _tools_like)(tool_pattern)
        return any(
            matcher_admits(matcher, tool) for event, matcher in matchers if event == "PreToolUse" for tool in tools
        )

    return [
        Problem(file, line, _advice(trigger, rule.pattern))
        for rule, file, line in rules
        for trigger in rule.triggers
        if not is_reached(trigger, rule.pattern if trigger == "tool" else "", rule.is_regex)
    ]


def _tools_like(glob: str) -> list[str]:
    """Names that the glob fits: those we know, and some made from it, as any MCP tool could exist."""
    made_up = [
        choice.replace("*", filler).replace("?", "x") for choice in expand_braces(glob) for filler in ("", "mcp__")
    ]
    return [tool for tool in (*INTENT_TOOLS, *READING_TOOLS, *made_up) if name_matches(glob, tool) or "[" in tool]


def _tools_found(regex: str) -> list[str]:
    """Names that the regex finds. Any that it does not spell out in full could be part of an MCP tool's."""
    literals, finds = required_literals(regex), Regex(regex).finds
    named = [tool for tool in (*INTENT_TOOLS, *READING_TOOLS, *literals) if finds(tool)]
    return named + ["mcp__"] * (not named or any(finds(f"mcp__a__{literal}") for literal in literals))


def _advice(trigger: str, pattern: str) -> str:
    if trigger == "tool":
        return (
            f"the wiring cannot reach this rule: no hook runs for the tool {pattern}. "
            "Check its spelling, or list it under `tools:` in config.yaml and run `recall init`"
        )
    return f"the wiring cannot reach {pattern!r}: no hook is wired for on={trigger}. Run `recall init`"
