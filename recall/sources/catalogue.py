"""Every lesson of a project. A file is parsed once: its lessons are kept in `state/` until it changes."""

import json
import math
import os
import time
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING, Any

from recall import __version__
from recall.matching import index_file
from recall.matching.trigger import Trigger
from recall.problems import OutOfTimeError, Problem, RecallError
from recall.project import PACKAGE, Project
from recall.project.config import Config
from recall.project.state import digest
from recall.sources.lesson import Lesson, Reading
from recall.sources.markdown.discovery import Discovery, SourceFile
from recall.sources.rules import Kept, PlacedRule, Watched

if TYPE_CHECKING:
    from recall.sources.derive.repository import Sample

_SECONDS_TO_READ_A_BYTE, _SECONDS_TO_LOAD_A_BYTE = 1e-5, 2e-7
# What is common in a project drifts, so a build that has the time measures it again each week.
_WEEK = 7 * 24 * 60 * 60


class Catalogue:
    def __init__(self, project: Project, config: Config, *, cpu_seconds: float = math.inf) -> None:
        """Raises OutOfTimeError rather than begin a file that could not be read in the time that is left."""
        self._deadline = time.thread_time() + cpu_seconds
        found = Discovery(project, config)
        self.watched, self.problems = found.watched, found.problems
        self.lessons: list[Lesson] = []
        self._project, self._config = project, config
        self._name = f"{index_file.PREFIX}lessons-{digest(project.root, PACKAGE)}.json"
        self._sample: Sample | None = None
        if (
            time.thread_time() + _size(project.state.folder + "/" + self._name) * _SECONDS_TO_LOAD_A_BYTE
            > self._deadline
        ):
            raise OutOfTimeError
        self._before = _load(project.state.read(self._name)) if found.files else {}
        if cpu_seconds == math.inf and time.time() - project.state.modified(self._name) > _WEEK:
            self._before = {}
        self._readings: dict[str, Reading] = {}
        seen = set()
        for file in found.files:
            lessons, problems = self._reading(file)
            self.problems += problems
            for lesson in lessons:  # AGENTS.md is often a copy of CLAUDE.md.
                if (lesson.rule, lesson.triggers) not in seen:
                    self.lessons.append(lesson)
                seen.add((lesson.rule, lesson.triggers))

    def kept(self) -> list[Kept]:
        is_new = self._readings.keys() != self._before.keys()
        return [Kept(self._name, json.dumps(self._readings).encode())] if is_new else []

    def _reading(self, file: SourceFile) -> Reading:
        # It holds the file's inode and change time, which a cache that came with a repository cannot know.
        state = self.watched[file.path]
        settings = f"{self._config.recent_mistakes} {file.scope}"
        key = digest(state, file.name, file.kind, settings, __version__, index_file.describe(os.path.dirname(__file__)))
        if key in self._before and state != file.path:
            self._readings[key] = self._before[key]
        elif time.thread_time() + _size(file.path) * _SECONDS_TO_READ_A_BYTE > self._deadline:
            raise OutOfTimeError
        else:
            self._readings[key] = self._read(file)
        return self._readings[key]

    def _read(self, file: SourceFile) -> Reading:
        from recall.sources.derive.repository import Sample
        from recall.sources.reading import read_file

        self._sample = self._sample or Sample(self._project.root)
        lessons, problems = read_file(file, self._config.recent_mistakes, self._sample)
        return Reading(_with_statements(lessons, file), problems)


def _with_statements(lessons: list[Lesson], file: SourceFile) -> list[Lesson]:
    from recall.sources.markdown.standing import statements_in

    try:
        statements = statements_in(file) if lessons else []
    except RecallError:  # `recall adopt` names the cause.
        return lessons
    at_line, tied = {statement.line: statement for statement in statements}, []
    for lesson in lessons:
        # A lesson that starts at its heading or lead-in is the first statement below that names what it looks for.
        below = (it for it in statements if it.line > lesson.line)
        naming = (it for it in below if any(trigger.pattern in it.text for trigger in lesson.triggers))
        statement = at_line.get(lesson.line) or next(naming, None)
        tied.append(lesson._replace(statement=statement.id) if statement else lesson)
    return tied


def read_rules(
    project: Project, config: Config, deadline: float = math.inf, in_rows: Container[str] = ()
) -> Iterator[PlacedRule | Problem | Watched | Kept]:
    """`in_rows` has the ids of the derived rules and of the statements whose place a row has taken."""
    if not config.derive:
        return
    catalogue = Catalogue(project, config, cpu_seconds=deadline - time.thread_time())
    yield from (Watched(path, state) for path, state in catalogue.watched.items())
    yield from catalogue.problems
    yield from catalogue.kept()
    for lesson in catalogue.lessons:
        if not (lesson.statement and lesson.statement in in_rows):
            yield from (
                PlacedRule(rule, lesson.source, lesson.line) for rule in lesson.rules() if rule.id not in in_rows
            )


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _load(data: bytes) -> dict[str, Reading]:
    try:
        return {key: _restored(*reading) for key, reading in json.loads(data).items()}
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return {}


def _restored(lessons: list[list[Any]], problems: list[list[Any]]) -> Reading:
    restored = [Lesson(*cells) for cells in lessons]
    restored = [
        it._replace(triggers=tuple(Trigger(*cells) for cells in it.triggers), ids=tuple(it.ids)) for it in restored
    ]
    return Reading(restored, [Problem(*cells) for cells in problems])
