"""Gathers the rules of every source and compiles them into one index."""

import math
import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from recall.hosts import reach
from recall.hosts.wiring import all_wirings
from recall.matching import index_file
from recall.matching.compiler import UnusablePatternError, anchors_of, compile_index
from recall.matching.index import Index
from recall.matching.shell.programs import shared_programs
from recall.memory import card_rules
from recall.memory.identity import git_config_files, project_keys
from recall.memory.location import locate
from recall.problems import OutOfTimeError, Problem, RecallError
from recall.project import Project
from recall.project.config import Config, load_config
from recall.project.git import checkout_around
from recall.sources import Kept, PlacedRule, Watched, catalogue
from recall.sources.tsv import reader

_PROBLEMS_NAMED = 3
_MOST_WATCHED_AT_EVERY_CALL = 50
# Steps that cannot be interrupted are not begun unless they would end in time.
_SECONDS_TO_SPLIT_A_BYTE = 2e-7
_SECONDS_TO_COMPILE_A_RULE = 1e-5


class Build(NamedTuple):
    rules: list[PlacedRule]
    muted: list[PlacedRule]
    problems: list[Problem]
    config: Config
    data: bytes
    kept: tuple[Kept, ...] = ()

    def open(self) -> Index:
        return Index(self.data)


def build(project: Project, deadline: float = math.inf, *, with_lessons: bool = True) -> Build:
    """Read every source afresh. Writes nothing. Raises OutOfTimeError if `time.thread_time` would pass `deadline`."""
    # Taken first, so that an edit made while we read leaves the index stale rather than wrong.
    stamp, watched = index_file.stamp(project), _watch_settings(project)
    config, problems = load_config(project)
    programs, muted_ids = shared_programs(list(config.wrappers)), set(config.mute)
    rules: list[PlacedRule] = []
    muted, anchored, kept = [], [], []
    for found in _from_every_source(project, config, deadline, with_lessons):
        if time.thread_time() + len(rules) * _SECONDS_TO_COMPILE_A_RULE > deadline:
            raise OutOfTimeError
        if isinstance(found, Problem):
            problems.append(found)
        elif isinstance(found, Watched):
            watched.append(found)
        elif isinstance(found, Kept):
            kept.append(found)
        elif found.rule.id in muted_ids or found.rule.lesson in muted_ids:
            muted.append(found)
        else:
            try:
                anchored.append((found.rule, anchors_of(found.rule, programs)))
                rules.append(found)
            except UnusablePatternError as error:
                problems.append(Problem(found.file, found.line, f"the pattern is skipped: {error}"))
    urgent = [(found.path, found.state) for found in watched if found.at_every_call]
    gaps = {wiring.host.name: reach.gaps(rules, wiring.matchers(project)) for wiring in all_wirings()}
    data = compile_index(
        anchored,
        stamp=stamp,
        enabled=config.enabled,
        pause=config.pause,
        wrappers=config.wrappers,
        watched=dict(urgent[-_MOST_WATCHED_AT_EVERY_CALL:]),
        manifest=_manifest(project, config, problems, watched)
        | {"unwired": {host: gap.messages for host, gap in gaps.items()}},
        unwired={host: gap.watches for host, gap in gaps.items()},
    )
    return Build(rules, muted, problems, config, data, tuple(kept))


def empty_index(project: Project) -> Index:
    config = load_config(project)[0]
    return Index(compile_index([], enabled=config.enabled, manifest=_manifest(project, config, [], [])))


def save(project: Project, built: Build) -> None:
    """Put the index where hooks look for it. Raises OSError."""
    project.state.prepare()
    for name, data in [*built.kept, (index_file.file_name(project), built.data)]:
        project.state.replace(name, data)


def _from_every_source(
    project: Project, config: Config, deadline: float, with_lessons: bool
) -> Iterator[PlacedRule | Problem | Watched | Kept]:
    size = sum(os.path.getsize(path) for home in project.homes for path in home.rule_files() if os.path.isfile(path))
    if time.thread_time() + size * _SECONDS_TO_SPLIT_A_BYTE > deadline:
        raise OutOfTimeError
    in_rows = set()
    for found in reader.read_rules(project, config):
        if isinstance(found, PlacedRule):
            in_rows |= {found.rule.id, found.rule.source.rpartition("#")[2]}
        yield found
    if with_lessons:
        yield from catalogue.read_rules(project, config, deadline, in_rows)
    yield from card_rules.read_rules(project, config)


def _watch_settings(project: Project) -> list[Watched]:
    """The project's key in the store comes from git's config, and what the hooks can see from the hosts' settings."""
    paths = git_config_files(checkout_around(project.root)) or [os.path.join(project.root, ".git")]
    paths += [path for wiring in all_wirings() for path in wiring.matcher_files(project)]
    return [Watched(path, index_file.describe(path)) for path in paths]


def _manifest(project: Project, config: Config, problems: list[Problem], watched: list[Watched]) -> dict[str, object]:
    """What the start of a session and a prompt need, so that they read no config and no source."""
    try:
        location = locate(project, config)
        files = {"cards": location.file_for_hooks, "records": location.own_file}
    except RecallError:
        files = {"cards": "", "records": ""}  # The source of card rules has named the cause.
    return {
        "watched": {found.path: found.state for found in watched},
        "problems": [str(problem) for problem in problems[:_PROBLEMS_NAMED]],
        "more_problems": len(problems[_PROBLEMS_NAMED:]),
        "files": files,
        "unwired": {},
        "keys": project_keys(project, config.project),
        **{name: getattr(config, name) for name in ("context_budget", "pin_every", "cards_per_prompt", "learn")},
    }
