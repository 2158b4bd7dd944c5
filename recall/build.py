"""Gathers the rules of every source and compiles them into one index."""

import os
from typing import NamedTuple

from recall.matching import index_file
from recall.matching.compiler import UnusablePatternError, anchors_of, compile_index
from recall.matching.index import Index
from recall.matching.shell.programs import Programs
from recall.memory import card_rules
from recall.memory.identity import common_git_folder, project_keys
from recall.memory.location import locate
from recall.problems import Problem, RecallError
from recall.project.config import Config, load_config
from recall.project.homes import Project
from recall.sources import SOURCES, Kept, PlacedRule, Watched

_PROBLEMS_NAMED = 3
_MOST_WATCHED_AT_EVERY_CALL = 50


class Build(NamedTuple):
    rules: list[PlacedRule]
    muted: list[PlacedRule]
    problems: list[Problem]
    config: Config
    data: bytes
    kept: tuple[Kept, ...] = ()

    def open(self) -> Index:
        return Index(self.data)


def build(project: Project) -> Build:
    """Read every source afresh. Writes nothing."""
    # Taken first, so that an edit made while we read leaves the index stale rather than wrong.
    stamp, watched = index_file.stamp(project), _watch_remotes(project)
    config, problems = load_config(project)
    programs, muted_ids = Programs(list(config.wrappers)), set(config.mute)
    rules, muted, anchored, kept = [], [], [], []
    for found in (found for source in (*SOURCES, card_rules.read_rules) for found in source(project, config)):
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
    data = compile_index(
        anchored,
        stamp=stamp,
        enabled=config.enabled,
        pause=config.pause,
        wrappers=config.wrappers,
        watched=dict(urgent[-_MOST_WATCHED_AT_EVERY_CALL:]),
        manifest=_manifest(project, config, problems, watched),
    )
    return Build(rules, muted, problems, config, data, tuple(kept))


def save(project: Project, built: Build) -> None:
    """Put the index where hooks look for it. Raises OSError."""
    project.state.prepare()
    for name, data in [*built.kept, (index_file.file_name(project), built.data)]:
        project.state.replace(name, data)


def _watch_remotes(project: Project) -> list[Watched]:
    """The project's key in the store comes from them."""
    path = os.path.join(common_git_folder(project.root) or os.path.join(project.root, ".git"), "config")
    return [Watched(path, index_file.describe(path))]


def _manifest(project: Project, config: Config, problems: list[Problem], watched: list[Watched]) -> dict[str, object]:
    """What the start of a session and a prompt need, so that they read no config and no source."""
    try:
        location = locate(project, config)
        files = {"cards": location.file_for_hooks, "notebook": location.own_file}
    except RecallError:
        files = {"cards": "", "notebook": ""}  # The source of card rules has named the cause.
    return {
        "watched": {found.path: found.state for found in watched},
        "problems": [str(problem) for problem in problems[:_PROBLEMS_NAMED]],
        "more_problems": len(problems[_PROBLEMS_NAMED:]),
        "files": files,
        "keys": project_keys(project, config.project),
        **{name: getattr(config, name) for name in ("context_budget", "pin_every", "cards_per_prompt", "learn")},
    }
