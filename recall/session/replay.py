"""Holds the steps of past sessions against rules, through the matcher that the hooks use."""

import os
from collections.abc import Sequence
from functools import lru_cache

from recall.hosts.claude_code.payloads import INTENT_TOOLS, Payload
from recall.hosts.transcripts import Call, Step
from recall.matching.compiler import UnusablePatternError, anchors_of, compile_index
from recall.matching.match import Match
from recall.matching.rule import Rule
from recall.matching.shell.programs import shared_programs
from recall.matching.warm_index import WarmIndex
from recall.problems import RecallError
from recall.project.homes import Project, find_project
from recall.project.paths import MAX_PATH_LENGTH
from recall.session.switches import matches_for

_REMEMBERED = 16_384
_LONGEST_REMEMBERED = 1000


class Replay:
    def __init__(self, project: Project, rules: Sequence[Rule], wrappers: Sequence[str]) -> None:
        """Raises RecallError for a pattern that cannot be used."""
        self._project = project
        self._index = _IndexOf(rules, wrappers)
        self._sees_more_than_commands = any(map(self._index.has, ("text", "path", "tool")))
        self._project_at = lru_cache(_REMEMBERED)(self._find_project)
        self._before_plain = lru_cache(_REMEMBERED)(self._match_plain)

    def matches(self, step: Step) -> list[Match]:
        """Those before a call runs, then those on its result. `Match.rule` is one of the very rules given."""
        if not isinstance(step, Call):
            return [match for payload in step.payloads() for match in self.matches_of(payload)]
        result = step.after() if self._index.has("error") else None
        return self._before(step) + (self.matches_of(result) if result else [])

    def _before(self, call: Call) -> list[Match]:
        """Most calls are a command or a read, in which one field is all that rules see, and many come again."""
        if 0 < len(command := call.command) <= _LONGEST_REMEMBERED:
            return self._before_plain("", call.tool, "command", command)
        if call.tool in INTENT_TOOLS:
            return self.matches_of(call.before()) if command or self._sees_more_than_commands else []
        file = call.input.get("file_path") or call.input.get("notebook_path")
        if isinstance(file, str) and (self._index.has("read") or self._index.has("tool")):
            return self._before_plain(call.cwd, call.tool, "file_path", file[: MAX_PATH_LENGTH + 1])
        return self._before_plain("", call.tool, "file_path", "")

    def _match_plain(self, cwd: str, tool: str, field: str, value: str) -> list[Match]:
        return self.matches_of(Call("", "", "", cwd, "", tool, {field: value}).before())

    def matches_of(self, payload: Payload) -> list[Match]:
        return matches_for(self._index, payload.action(self._project_at(payload.cwd)))

    def _find_project(self, cwd: str) -> Project:
        """The paths in another project's transcript are relative to that project."""
        if not cwd or os.path.join(cwd, "").startswith(os.path.join(self._project.root, "")):
            return self._project
        return find_project(cwd) if os.path.isdir(cwd) else Project(cwd)


class _IndexOf(WarmIndex):
    """It gives back the very rules that it was made from."""

    def __init__(self, rules: Sequence[Rule], wrappers: Sequence[str]) -> None:
        programs = shared_programs(list(wrappers))
        try:
            super().__init__(compile_index([(rule, anchors_of(rule, programs)) for rule in rules], wrappers=wrappers))
        except UnusablePatternError as error:
            raise RecallError(f"the pattern cannot be used: {error}") from error
        self._given = rules

    def rule(self, number: int) -> Rule:
        return self._given[number]
