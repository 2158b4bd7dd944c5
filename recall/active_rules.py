"""The rules and settings that are in force: the saved snapshot, or a new one if that is stale."""

from contextlib import suppress

from recall import environment
from recall.problems import HarmlessError
from recall.project import switches
from recall.project.layout import Project
from recall.project.stamps import are_unchanged
from recall.session import faults
from recall.session.snapshot import Snapshot, saved_snapshot

_BUILD_WAIT_SECONDS = 60
builds_apart = False
"""The daemon sets it. A build would triple its size, and would slow its other calls while it lasts."""


def active_snapshot(project: Project, *, check_sources: bool = False) -> Snapshot | None:
    """The snapshot that hooks go by, or None while recall is switched off."""
    snapshot = None if switches.off_files(project) else current_snapshot(project, check_sources=check_sources)
    return snapshot if snapshot and snapshot.config.enabled else None


def current_snapshot(project: Project, *, check_sources: bool = False) -> Snapshot:
    """The saved snapshot if it is still true, or else a new one. `check_sources` also looks at the Markdown files."""
    snapshot = _saved_if_current(project, check_sources)
    if not snapshot and builds_apart:
        snapshot = _built_apart(project)
    return snapshot or _built_here(project)


def rebuild(root: str, clone: str) -> None:
    """The process that builds for the daemon. It finishes even if the host has given up on the hook."""
    project = Project(root, clone)
    with faults.recorded(project.state, "index"), project.state.lock(".building", _BUILD_WAIT_SECONDS):
        current_snapshot(project, check_sources=True)


def _saved_if_current(project: Project, check_sources: bool) -> Snapshot | None:
    with faults.recorded(project.state, "index"):
        saved = saved_snapshot(project)
        return saved if saved and (not check_sources or are_unchanged(saved.sources)) else None
    return None


def _built_apart(project: Project) -> Snapshot | None:
    from recall.project.detached import start_detached  # It loads `subprocess`, which a tool call never needs.

    with suppress(OSError, HarmlessError):
        start_detached(__name__, rebuild.__name__, project.root, project.clone, cwd=environment.working_folder()).wait()
        return saved_snapshot(project)
    return None


def _built_here(project: Project) -> Snapshot:
    from recall.build import build, save  # It loads every parser, and most calls need none.

    built = build(project)
    with faults.recorded(project.state, "index"):
        save(project, built)
    return built.snapshot
