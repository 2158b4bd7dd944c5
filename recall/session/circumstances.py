"""Whether each clause of a condition holds at one place of a call, and why, in a few words."""

import os

from recall import fastjson
from recall.hosts.base import BEFORE_CALL, Event, strings_in
from recall.matching import globs
from recall.matching.conditions import Clause
from recall.matching.match import Match
from recall.project import Project
from recall.project.git import Checkout, checkout_around
from recall.project.paths import below, relative_path
from recall.project.state import digest
from recall.session.history import History, key_of
from recall.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.matching.shell.steps import Step

_PAST = {
    "ran": ("`{}` has run", "`{}` has not run"),
    "passed": ("`{}` has passed", "`{}` has not passed"),
    "failed": ("`{}` has failed", "`{}` has not failed"),
    "edited": ("{} was edited", "{} was not edited"),
    "created": ("{} was created", "{} was not created"),
    "read": ("{} was read", "{} was not read"),
    "used": ("{} was used", "{} was not used"),
    "said": ("the user said “{}”", "the user has not said “{}”"),
}


class Verdict:
    def __init__(self, clause: Clause, is_so: bool | None, words: str) -> None:
        """`is_so` is of the clause without its `not`. None is unknown, which makes the clause false either way."""
        self.clause = clause
        self.holds = is_so is not None and is_so != clause.is_negated
        self.words = words


class Place:
    """Where a match is: its folder, its file, and the commands of the same call that come before it."""

    def __init__(self, project: Project, event: Event, match: Match, steps: "list[Step]") -> None:
        self.project, self.event, self.part = project, event, match.part
        self.step = steps[match.command.number] if match.command else None
        self.earlier = steps[: match.command.number] if match.command else []
        self.folder = self.step.folder if self.step else event.cwd or project.root
        """Empty if it is unknown."""
        self.site = os.path.dirname(self.part.path) if self.part and self.part.path else self.folder
        """The folder of the file, or else of the command."""

    @property
    def worktree(self) -> str:
        return worktree_of(self.project, self.site or self.event.cwd)

    def is_new(self, absent: "list[str] | tuple[()]" = ()) -> bool | None:
        """Whether the call makes its file. Once it has run, `absent` says what was missing when it started."""
        event, part = self.event, self.part
        if not (part and part.writes):
            return None
        if part.is_new is False or event.is_new is not None:
            return part.is_new is not False and event.is_new
        if event.is_recorded:
            return part.is_new
        return not os.path.lexists(part.path) if event.kind == BEFORE_CALL else part.file in absent

    def branch(self) -> str:
        """Empty if it is unknown."""
        if not self.site:
            return ""
        project, event = self.project, self.event
        checkout = checkout_of(project, self.site)
        is_at_hand = _top(checkout) == _top(checkout_of(project, event.cwd or project.root))
        if event.branch is not None and is_at_hand:
            branch = event.branch
        else:
            branch = checkout.branch() if checkout and not event.is_recorded else ""
        for step in self.earlier:
            if (moved := step.checkout()) and (
                not step.folder or _top(checkout_of(project, step.folder)) == _top(checkout)
            ):
                name, only_if_local = moved
                is_sure = step.folder and not (
                    only_if_local and name != branch and not (checkout and checkout.has_branch(name))
                )
                branch = name if is_sure else ""
        return branch


def checkout_of(project: Project, folder: str) -> Checkout | None:
    if folder not in project.checkouts:
        project.checkouts[folder] = checkout_around(folder) if os.path.isabs(folder) and "\0" not in folder else None
    return project.checkouts[folder]


def worktree_of(project: Project, folder: str) -> str:
    """Empty for the project's own checkout, which includes its submodules, and for a folder in no repository."""
    if folder not in project.worktrees:
        project.worktrees[folder] = _find_worktree(project, folder)
    return project.worktrees[folder]


def _find_worktree(project: Project, folder: str) -> str:
    checkout = checkout_of(project, folder or project.root)
    while checkout and not checkout.is_linked and below(project.root, checkout.top):
        checkout = checkout_of(project, os.path.dirname(checkout.top))
    top, own = _top(checkout), _top(checkout_of(project, project.root))
    return "" if top in ("", own) or os.path.realpath(top) == os.path.realpath(own or project.root) else digest(top)[:6]


def _top(checkout: Checkout | None) -> str:
    return checkout.top if checkout else ""


def state_verdict(clause: Clause, place: Place) -> Verdict:
    return Verdict(clause, *_STATES[clause.word](clause, place))


def event_verdict(clause: Clause, place: Place, history: History) -> Verdict:
    key = key_of(clause.word, clause.watch, place.worktree, place.event.agent_id)
    start, opening, window = 0, "", "in this session"
    if clause.is_this_turn:
        start, window = history.turn_start, "in this turn"
    elif since := clause.since:
        since_key = key_of(since.word, since.watch, place.worktree, place.event.agent_id)
        if since_key not in history.sightings:
            return Verdict(clause, None, _past(since, False) + " as far as is known")
        start, window = history.sightings[since_key][-1], "since"
        opening = _past(since, True, history.paths.get(since_key, "")) + ", and "
    count = sum(number > start for number in history.sightings.get(key, ()))
    is_so = count >= clause.times
    if not is_so and history.watched_since.get(clause.watch, start + 1) > start:
        return Verdict(clause, None, f"it is not known whether {_past(clause, True)}")
    times = f" {clause.times} times" if clause.times > 1 else ""
    path = history.paths.get(key, "") if is_so and not times else ""
    return Verdict(clause, is_so, f"{opening}{_past(clause, is_so, path)}{times} {window}")


def _past(event: Clause, is_so: bool, path: str = "") -> str:
    return _PAST[event.word][not is_so].format(path or " | ".join(event.choices))


def _new(clause: Clause, place: Place) -> tuple[bool | None, str]:
    is_new = place.is_new()
    if is_new is None or not place.part:
        return None, "no file is known to be written"
    return is_new, f"{place.part.file or 'the file'} {'does not exist yet' if is_new else 'exists already'}"


def _branch(clause: Clause, place: Place) -> tuple[bool | None, str]:
    if not (branch := place.branch()):
        return None, "the branch is unknown"
    return any(globs.name_matches(glob, branch) for glob in clause.choices), f"the branch is {branch}"


def _cwd(clause: Clause, place: Place) -> tuple[bool | None, str]:
    if not place.folder:
        return None, "the folder is unknown"
    inside = relative_path(place.project, f"{place.folder}/file", place.event.cwd)
    if not inside:
        return False, "it runs outside the project"
    folder = inside.rpartition("/")[0]
    is_so = any(_is_in_folder(glob, folder) for glob in clause.choices)
    return is_so, f"it runs in {folder}" if folder else "it runs at the top of the project"


def _is_in_folder(glob: str, folder: str) -> bool:
    if glob.endswith("/**"):
        glob = "/" + glob.removesuffix("/**")
    return glob.strip("/") in ("", ".") or bool(folder and globs.path_matches(glob.rstrip("/"), folder))


def _subagent(clause: Clause, place: Place) -> tuple[bool | None, str]:
    event = place.event
    if not event.knows_agent or (clause.choices and event.agent_id and not event.agent_type):
        return None, "the host does not say which agent is acting"
    if not event.agent_id:
        return False, "the main agent is acting"
    is_so = not clause.choices or any(globs.name_matches(fold(glob), fold(event.agent_type)) for glob in clause.choices)
    return is_so, f"the subagent {event.agent_type} is acting" if event.agent_type else "a subagent is acting"


def _arg(clause: Clause, place: Place) -> tuple[bool | None, str]:
    value: object = place.event.input
    for name in [clause.name] if clause.name in place.event.input else clause.name.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    texts = [] if value is None else strings_in(value)
    if not (value is None or isinstance(value, str)):
        texts.append(fastjson.dumps(value))
    found = [choice for choice in clause.choices if any(fold(choice) in fold(text) for text in texts)]
    if found:
        return True, f"its {clause.name} holds “{found[0]}”"
    return False, f"its {clause.name} does not hold “{' | '.join(clause.choices)}”"


_STATES = {"new": _new, "branch": _branch, "cwd": _cwd, "subagent": _subagent, "arg": _arg}
