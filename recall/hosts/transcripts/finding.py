"""Which transcripts to read. The oldest come first, so that a step that a resumed session repeats counts once."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from recall.hosts.transcripts.formats import Format, format_of, formats
from recall.problems import RecallError
from recall.project.git import checkout_around, project_folders_up_from
from recall.project.layout import Project, is_project_root


class _Opening(NamedTuple):
    time: str
    modified: float
    path: str
    cwd: str
    agent: str = ""
    session: str = ""


def find_transcripts(project: Project, paths: Sequence[str] = ()) -> list[str]:
    """The transcripts at `paths`, whatever their project; with no paths, the project's own."""
    return transcripts_at(paths) if paths else project_transcripts(project)


def transcripts_at(paths: Iterable[str]) -> list[str]:
    """The files named, with their subagents', and every `.jsonl` file below the folders named."""
    files = []
    for path in paths:
        if os.path.isdir(path):
            files += files_below(path)
        elif os.path.isfile(path) or any(found.claims(path) for found in formats().values()):
            files += _parts_of(path)
        else:
            raise RecallError(f"{path} is not a file or a folder; name a .jsonl transcript or a folder of them")
    return [opening.path for opening in sorted(map(_opening, set(map(os.path.realpath, files))))]


def project_transcripts(
    project: Project, hosts: Sequence[str] = (), since: float = 0, *, with_subagents: bool = True
) -> list[str]:
    """The transcripts of sessions launched in the project, its subfolders and worktrees, in these hosts or any."""
    checkouts = _checkouts(project)
    found = [formats()[name] for name in hosts or formats()]
    files = {os.path.realpath(path): format for format in found for path in format.candidates(checkouts)}
    return [
        opening.path
        for opening in sorted(_opening(path, format) for path, format in files.items())
        if opening.modified >= since and (with_subagents or not opening.agent) and _belongs(opening.cwd, checkouts)
    ]


def sessions_among(paths: Iterable[str]) -> list[dict[str, str]]:
    """For each session, the paths of its agents' transcripts with the times at which they start."""
    sessions: dict[str, dict[str, str]] = {}
    for opening in map(_opening, paths):
        sessions.setdefault(opening.session or opening.path, {})[opening.path] = opening.time
    return list(sessions.values())


def membership(project: Project) -> Callable[[str], bool]:
    """A test of whether a session launched in a folder is the project's."""
    checkouts = _checkouts(project)
    return cache(lambda folder: _belongs(folder, checkouts))


def transcripts_by_session(hosts: Iterable[str] = ()) -> dict[str, str]:
    """The main transcript of every session on this machine, of these hosts or of any."""
    return {
        session: path
        for name in hosts or formats()
        if name in formats()
        for session, path in formats()[name].by_session().items()
    }


def files_below(folder: str) -> list[str]:
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return [path for path in paths if path.lower().endswith(".jsonl") and os.path.isfile(path)]


def _parts_of(path: str) -> list[str]:
    with suppress(OSError):
        return format_of(path).parts_of(path)
    return [path]


def _checkouts(project: Project) -> set[str]:
    """Where the project is a folder of a larger repository, it is at the same place in each worktree."""
    main = os.path.realpath(project.main_checkout)
    checkout = checkout_around(main)
    in_worktrees = [worktree + main[len(checkout.top) :] for worktree in checkout.worktrees()] if checkout else []
    return {os.path.realpath(project.root), main, *in_worktrees}


def _belongs(cwd: str, checkouts: set[str]) -> bool:
    """A repository inside the project is a project of its own."""
    for folder in project_folders_up_from(os.path.realpath(cwd)) if os.path.isabs(cwd) and "\0" not in cwd else ():
        if folder in checkouts:
            return True
        if is_project_root(folder):
            break
    return False


def _opening(path: str, format: Format | None = None) -> _Opening:
    try:
        format = format or format_of(path)
        step = format.opening(path)
        return _Opening(step.time, format.modified(path), path, step.cwd, step.agent, step.session)
    except OSError:
        return _Opening("", 0, path, "")
