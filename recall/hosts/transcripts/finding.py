"""Which files to read, oldest first, so that a step that a resumed session repeats is credited to the original."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from glob import escape, glob
from itertools import islice
from typing import NamedTuple

from recall.hosts.claude_code.files import folder_name, projects_folder
from recall.hosts.transcripts.lines import read_lines, text_of
from recall.problems import RecallError
from recall.project.homes import Project, folders_up_from, has_home, main_checkout_of

_OPENING_LINES = 500


class _Opening(NamedTuple):
    time: str
    modified: float
    path: str
    cwd: str


def find_transcripts(project: Project, paths: Sequence[str] = ()) -> list[str]:
    """Those at `paths`, whatever their project; with no paths, the project's own."""
    return transcripts_at(paths) if paths else project_transcripts(project)


def transcripts_at(paths: Iterable[str]) -> list[str]:
    """The files named, with their subagents', and every `.jsonl` file below the folders named."""
    files = []
    for path in paths:
        if os.path.isdir(path):
            files += _below(path)
        elif os.path.isfile(path):
            files += [path, *_below(os.path.join(os.path.splitext(path)[0], "subagents"))]
        else:
            raise RecallError(f"{path} is not a file or a folder; name a .jsonl transcript or a folder of them")
    return [opening.path for opening in _openings(files)]


def project_transcripts(project: Project) -> list[str]:
    """Of sessions launched in the project, its subfolders and its worktrees."""
    checkouts = _checkouts(project)
    # Names collide and longer ones share a start, so the name only selects: the recorded folder decides.
    patterns = {os.path.join(escape(projects_folder()), folder_name(checkout) + "*") for checkout in checkouts}
    files = [file for pattern in patterns for folder in glob(pattern) for file in _below(folder)]
    return [opening.path for opening in _openings(files) if _belongs(opening.cwd, checkouts)]


def membership(project: Project) -> Callable[[str], bool]:
    """A test of whether a session launched in a folder is the project's."""
    checkouts = _checkouts(project)
    return cache(lambda folder: _belongs(folder, checkouts))


def transcripts_by_session() -> dict[str, str]:
    """The main transcript of every session on this machine. None is opened."""
    paths = glob(os.path.join(escape(projects_folder()), "*", "*.jsonl"))
    return {os.path.basename(path).removesuffix(".jsonl"): path for path in paths}


def _checkouts(project: Project) -> set[str]:
    main = os.path.realpath(project.main_checkout)
    checkouts = {os.path.realpath(project.root), main}
    top = next((folder for folder in folders_up_from(main) if os.path.isdir(os.path.join(folder, ".git"))), main)
    for pointer in glob(os.path.join(escape(top), ".git", "worktrees", "*", "gitdir")):
        if worktree := _worktree_named_by(pointer, top):
            checkouts.add(worktree + main[len(top) :])
    return checkouts


def _worktree_named_by(pointer: str, top: str) -> str:
    try:
        with open(pointer, "rb") as file:
            dot_git = os.path.join(os.path.dirname(pointer), os.fsdecode(file.readline(4096).strip()))
        worktree = os.path.realpath(os.path.dirname(dot_git))
    except (OSError, ValueError):
        return ""
    is_ours = not os.path.exists(worktree) or os.path.realpath(main_checkout_of(worktree) or worktree) == top
    return worktree if is_ours else ""


def _belongs(cwd: str, checkouts: set[str]) -> bool:
    """A repository inside the project is a project of its own."""
    for folder in folders_up_from(os.path.realpath(cwd)) if os.path.isabs(cwd) and "\0" not in cwd else ():
        if folder in checkouts:
            return True
        if os.path.exists(os.path.join(folder, ".git")) or has_home(folder):
            break
    return False


def _below(folder: str) -> list[str]:
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return [path for path in paths if path.lower().endswith(".jsonl") and os.path.isfile(path)]


def _openings(files: Iterable[str]) -> list[_Opening]:
    return sorted(map(_opening, set(map(os.path.realpath, files))))


def _opening(path: str) -> _Opening:
    try:
        with open(path, "rb") as file:
            records = (record for records, _ in islice(read_lines(file), _OPENING_LINES) for record in records)
            first = next((record for record in records if text_of(record, "cwd")), {})
            return _Opening(text_of(first, "timestamp"), os.fstat(file.fileno()).st_mtime, path, text_of(first, "cwd"))
    except OSError:
        return _Opening("", 0, path, "")
