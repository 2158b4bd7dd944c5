"""Where a match is: its folder, its file, its branch, and the commands of the same call that come before it."""

import os
from collections.abc import Collection

from recall.engine.action import Action
from recall.engine.shell.flow import ShellStep
from recall.model.event import Event, EventKind
from recall.model.match import Hit
from recall.project.git import Checkout, checkout_around
from recall.project.layout import Project
from recall.project.paths import below
from recall.text.digest import digest


class MatchContext:
    def __init__(self, project: Project, event: Event, hit: Hit, action: Action) -> None:
        self.project, self.event, self.part = project, event, hit.part
        self.step = None if hit.position is None else action.steps[hit.position]
        self._action = action

    @property
    def earlier(self) -> list[ShellStep]:
        return self._action.steps[: self.step.number] if self.step else []

    @property
    def folder(self) -> str:
        """Where the command runs. Empty if that is unknown."""
        return self.step.folder if self.step else self.event.cwd or self.project.root

    @property
    def site(self) -> str:
        """The folder of the file, or else of the command."""
        return os.path.dirname(self.part.path) if self.part.path else self.folder

    @property
    def worktree(self) -> str:
        """Names the worktree of the match. Empty for the project's checkout and its submodules, and outside git."""
        folder, known = self.site or self.event.cwd, self.project.worktrees
        if folder not in known:
            known[folder] = _find_worktree(self.project, folder)
        return known[folder]

    def is_new(self, absent: Collection[str] = ()) -> bool | None:
        """Whether the call makes its file. Once it has run, `absent` says what was missing when it started."""
        event, part = self.event, self.part
        if not part.writes:
            return None
        if part.is_new is False or event.is_new is not None:
            return part.is_new is not False and event.is_new
        if event.is_recorded:
            return part.is_new
        return not os.path.lexists(part.path) if event.kind == EventKind.BEFORE_CALL else part.file in absent

    def branch(self) -> str:
        """The branch on which the match would run. Empty if it is unknown."""
        if not self.site:
            return ""
        project, event = self.project, self.event
        checkout = _checkout_of(project, self.site)
        is_at_hand = _top(checkout) == _top(_checkout_of(project, event.cwd or project.root))
        if event.branch is not None and is_at_hand:
            branch = event.branch
        else:
            branch = checkout.branch() if checkout and not event.is_recorded else ""
        for step in self.earlier:
            if (moved := step.checkout()) and (
                not step.folder or _top(_checkout_of(project, step.folder)) == _top(checkout)
            ):
                name, only_if_local = moved
                is_sure = step.folder and not (
                    only_if_local and name != branch and not (checkout and checkout.has_branch(name))
                )
                branch = name if is_sure else ""
        return branch


def _checkout_of(project: Project, folder: str) -> Checkout | None:
    if folder not in project.checkouts:
        project.checkouts[folder] = checkout_around(folder) if os.path.isabs(folder) and "\0" not in folder else None
    return project.checkouts[folder]


def _find_worktree(project: Project, folder: str) -> str:
    checkout = _checkout_of(project, folder or project.root)
    while checkout and not checkout.is_linked and below(project.root, checkout.top):
        checkout = _checkout_of(project, os.path.dirname(checkout.top))
    top, own = _top(checkout), _top(_checkout_of(project, project.root))
    return "" if top in ("", own) or os.path.realpath(top) == os.path.realpath(own or project.root) else digest(top)[:6]


def _top(checkout: Checkout | None) -> str:
    return checkout.top if checkout else ""
