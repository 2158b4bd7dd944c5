"""Plays events against rules in memory, through the code that the hooks use. It reads and writes no state."""

import os
from collections.abc import Sequence
from functools import lru_cache

from recall.hosts import base
from recall.hosts.base import Event
from recall.hosts.transcripts import Call, Compaction, Step
from recall.matching.compiler import UnusablePatternError, anchors_of, compile_index
from recall.matching.index import Index
from recall.matching.match import Match
from recall.matching.rule import Rule
from recall.matching.shell.programs import shared_programs
from recall.matching.warm_index import WarmIndex
from recall.problems import RecallError
from recall.project import Project, project_around
from recall.session import Sight
from recall.session.circumstances import Verdict
from recall.session.history import History
from recall.session.judging import Judge

_REMEMBERED = 512
_LONGEST_REMEMBERED = 1000


class Replay:
    def __init__(
        self, project: Project, rules: Sequence[Rule], wrappers: Sequence[str], index: Index | None = None
    ) -> None:
        """Raises RecallError for a pattern that cannot be used. An `index` takes the place of `rules`."""
        self._project = project
        self._index = _IndexOf(rules, wrappers) if index is None else index
        self._project_at = lru_cache(_REMEMBERED)(self._find_project)
        self._plain_sight = lru_cache(_REMEMBERED)(self._see_plain)
        self._histories: dict[str, History] = {}
        self._background: dict[str, tuple[str, ...]] = {}
        self.verdicts: list[tuple[Match, list[Verdict]]] = []
        """What became of each clause at the last event."""

    def matches(self, step: Step) -> list[Match]:
        """Those before a call runs, then those on its result. `Match.rule` is one of the very rules given."""
        if isinstance(step, Call):
            return self._play_call(step)
        if isinstance(step, Compaction) and self._index.keeps_history:
            self._history(step.session).forget_reads(step.agent)
        matches = []
        for event in step.payloads():
            # A transcript does not say when background work ends, so none of a turn's is taken to.
            event.tasks = self._background.get(step.session, ()) if event.kind in base.STOPS else ()
            matches += self.matches_of(event)
        return matches

    def matches_of(self, payload: Event, project: Project | None = None) -> list[Match]:
        return self._judge(Sight(self._index, project or self._project_at(payload.cwd), payload), payload)

    def _play_call(self, call: Call) -> list[Match]:
        start = call.before()
        sight = self._sight_of(start)
        matches = self._judge(sight, start)
        has_errors = bool(call.output) and self._index.has("error")
        if not (has_errors or self._index.keeps_history) or not (end := call.end()):
            return matches
        if call.in_background:
            end.tasks = (call.id,)
            self._background[call.session] = (*self._background.get(call.session, ())[-10:], call.id)
        if not (has_errors or end.tasks or (self._index.keeps_history and sight.watched())):
            return matches
        after = Sight(self._index, sight.project, end)
        if self._index.keeps_history:
            after.share_intent(sight)
        return matches + self._judge(after, end)

    def _sight_of(self, event: Event) -> Sight:
        """Most calls are a command or a read, in which one field is all that patterns see, and many come again."""
        field = "command" if event.tool in base.SHELL_TOOLS else "file_path" if event.tool in base.READING_TOOLS else ""
        if field and len(value := event.command or event.file) <= _LONGEST_REMEMBERED:
            return self._plain_sight(event.cwd, event.tool, field, value)
        return Sight(self._index, self._project_at(event.cwd), event)

    def _see_plain(self, cwd: str, tool: str, field: str, value: str) -> Sight:
        event = Event(base.BEFORE_CALL, cwd=cwd, tool=tool, input={field: value}, is_recorded=True)
        return Sight(self._index, self._project_at(cwd), event)

    def _judge(self, sight: Sight, event: Event) -> list[Match]:
        self.verdicts = []
        if not sight.needs_history():
            return sight.places
        judge = Judge(sight, event, self._history(event.session_id))
        self.verdicts = judge.verdicts
        return judge.run()

    def _history(self, session: str) -> History:
        if session not in self._histories:
            self._histories[session] = History(None)
            self._histories[session].begin(self._index.watches(), "")
        return self._histories[session]

    def _find_project(self, cwd: str) -> Project:
        """The paths in another project's transcript are relative to that project."""
        if not cwd or os.path.join(cwd, "").startswith(os.path.join(self._project.root, "")):
            return self._project
        return project_around(cwd) if os.path.isdir(cwd) else Project(cwd)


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
