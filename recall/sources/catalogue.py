"""Every lesson of a project. A file is parsed once: its lessons are kept in `state/` until it changes."""

import json
import os
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from recall import __version__
from recall.matching import index_file
from recall.problems import Problem
from recall.project.config import Config
from recall.project.homes import PACKAGE, Project
from recall.project.state import digest
from recall.sources.lesson import Lesson, Reading, Trigger
from recall.sources.markdown.discovery import Discovery, SourceFile
from recall.sources.rules import Kept, PlacedRule, Watched

if TYPE_CHECKING:
    from recall.sources.derive.repository import Sample

# After this much work no further file is begun, so that a hook is never held up for long. The next build goes on.
CPU_SECONDS = 3.0
# What is common in a project drifts, so it is measured again each week.
_WEEK = 7 * 24 * 60 * 60


class Catalogue:
    def __init__(self, project: Project, config: Config, *, cpu_seconds: float = CPU_SECONDS) -> None:
        found = Discovery(project, config)
        self.watched, self.problems = found.watched, found.problems
        self.lessons: list[Lesson] = []
        self._project, self._config = project, config
        self._name = f"{index_file.PREFIX}lessons-{digest(project.root, PACKAGE)}.json"
        self._sample: Sample | None = None
        self._deadline = time.process_time() + cpu_seconds
        self._before = _load(project.state.read(self._name)) if found.files else {}
        self._readings: dict[str, Reading] = {}
        seen = set()
        for file in found.files:
            lessons, problems = self._reading(file)
            self.problems += problems
            for lesson in lessons:  # AGENTS.md is often a copy of CLAUDE.md.
                self.lessons += [lesson] * ((lesson.rule, lesson.triggers) not in seen)
                seen.add((lesson.rule, lesson.triggers))

    def kept(self) -> list[Kept]:
        is_new = self._readings.keys() != self._before.keys()
        return [Kept(self._name, json.dumps(self._readings).encode())] if is_new else []

    def _reading(self, file: SourceFile) -> Reading:
        # It holds the file's inode and change time, which a cache that came with a repository cannot know.
        state = self.watched[file.path]
        settings = f"{self._config.recent_mistakes} {int(time.time() // _WEEK)}"
        key = digest(state, file.name, file.kind, settings, __version__, index_file.describe(os.path.dirname(__file__)))
        if key in self._before and state != file.path:
            self._readings[key] = self._before[key]
        elif time.process_time() > self._deadline:
            self.watched[file.path] = "unread"
            return Reading(
                [], [Problem(file.name, 0, "there was no time left to read it; the next `recall build` goes on")]
            )
        else:
            self._readings[key] = self._read(file)
        return self._readings[key]

    def _read(self, file: SourceFile) -> Reading:
        from recall.sources.derive.repository import Sample
        from recall.sources.reading import read_file

        self._sample = self._sample or Sample(self._project.root)
        return read_file(file, self._config.recent_mistakes, self._sample)


def read_rules(project: Project, config: Config) -> Iterator[PlacedRule | Problem | Watched | Kept]:
    if not config.derive:
        return
    catalogue = Catalogue(project, config)
    yield from (Watched(path, state) for path, state in catalogue.watched.items())
    yield from catalogue.problems
    yield from catalogue.kept()
    for lesson in catalogue.lessons:
        yield from (PlacedRule(rule, lesson.source, lesson.line) for rule in lesson.rules())


def _load(data: bytes) -> dict[str, Reading]:
    try:
        return {key: _restored(*reading) for key, reading in json.loads(data).items()}
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return {}


def _restored(lessons: list[list[Any]], problems: list[list[Any]]) -> Reading:
    restored = [Lesson(*cells)._replace(triggers=tuple(Trigger(*each) for each in cells[-1])) for cells in lessons]
    return Reading(restored, [Problem(*cells) for cells in problems])
