"""The index when the saved one will not do. A hook builds it if that is quick, and else leaves it to one process."""

import time

from recall import environment
from recall.hosts.base import Event
from recall.matching import index_file
from recall.matching.index import Index
from recall.project import Project
from recall.session import Sight, faults, places_for

SECONDS_IN_A_CALL = 0.9
"""Of processor time, so that a busy machine gives the same answers."""
_SHARE_FOR_ALL_SOURCES = 0.8
_BUILDING = ".building"
_MOST_ROUNDS = 3


def current_index(project: Project, *, check_sources: bool = False, seconds: float = float("inf")) -> tuple[Index, str]:
    """The index, rebuilt if need be, and what kept it from being saved. Out of `seconds`, the last good one."""
    index = _saved_if_current(project, check_sources)
    if index is not None:
        return index, ""
    return _rebuilt_within(project, time.thread_time() + seconds) or (last_good_index(project), "")


def last_good_index(project: Project) -> Index:
    """Current or not. With none saved, one of the rules that are quickest to read."""
    index = _last_saved(project)
    return _without_lessons(project, time.thread_time() + SECONDS_IN_A_CALL)[0] if index is None else index


def quick_sight(project: Project, event: Event, every_place: bool) -> Sight:
    """What a call gets when the index is stale: a new one, or fresh rows beside the last lessons, or the last."""
    start = time.thread_time()
    if rebuilt_index := _rebuilt_within(project, start + SECONDS_IN_A_CALL * _SHARE_FOR_ALL_SOURCES):
        return Sight(rebuilt_index[0], project, event, every_place)
    last = _last_saved(project)
    rows, hidden = _without_lessons(project, start + SECONDS_IN_A_CALL)
    if hidden is None and last is not None:
        return Sight(last, project, event, every_place)
    sight = Sight(rows, project, event, every_place)
    earlier = places_for(last, sight.action) if last is not None else []
    lessons = [place for place in earlier if place.rule.derived and place.rule.home and not place.rule.only_if]
    sight.places += [place for place in lessons if not (hidden or set()) & {place.rule.id, place.rule.lesson}]
    return sight


def rebuilt(project: Project, deadline: float = float("inf")) -> tuple[Index, str]:
    from recall.build import build, save

    built = build(project, deadline)
    try:
        save(project, built)
    except OSError as error:
        return built.open(), faults.describe(error)
    return built.open(), ""


def build_in_background(project: Project) -> None:
    from recall.project.detached import start_detached

    with faults.recorded(project.state, "build"):
        project.state.prepare()
        start_detached(__name__, finish_build.__name__, project.root, project.clone, variables=environment.variables())


def finish_build(root: str, clone: str) -> None:
    """The detached process. It leaves if another is at work, and goes again if the sources changed meanwhile."""
    project = Project(root, clone)
    with faults.recorded(project.state, "build"):
        try:
            with project.state.lock(_BUILDING, wait=0.1):
                for _ in range(_MOST_ROUNDS):
                    if _saved_if_current(project, check_sources=True) is None:
                        rebuilt(project)
        except TimeoutError:
            pass


def _rebuilt_within(project: Project, deadline: float) -> tuple[Index, str] | None:
    from recall.problems import OutOfTimeError

    if deadline != float("inf") and _is_being_built(project):
        return None
    try:
        return rebuilt(project, deadline)
    except OutOfTimeError:
        build_in_background(project)
        return None


def _without_lessons(project: Project, deadline: float) -> tuple[Index, set[str] | None]:
    """The rows and the memories, and the ids that they mute or take over. Out of time, no rules and None."""
    from recall.build import build, empty_index
    from recall.problems import OutOfTimeError

    try:
        built = build(project, deadline, with_lessons=False)
    except OutOfTimeError:
        return empty_index(project), None
    return built.open(), {*built.config.mute, *(placed.rule.id for placed in built.rules)}


def _is_being_built(project: Project) -> bool:
    try:
        if project.state.has(_BUILDING):
            with project.state.lock(_BUILDING, wait=0):
                pass
    except OSError as error:
        return isinstance(error, TimeoutError)
    return False


def _saved_if_current(project: Project, check_sources: bool) -> Index | None:
    """A stale one is let go of here, as Windows cannot replace a file that is mapped."""
    try:
        index = index_file.open_index(project)
        if index is None or not check_sources:
            return index
        return index if index.is_whole() and index_file.is_unchanged(index.manifest()["watched"]) else None
    except (LookupError, ValueError):
        return None  # Building it again cures that.


def _last_saved(project: Project) -> Index | None:
    """Only one that was built here counts: its stamp holds inode numbers, which a clone cannot bring."""
    try:
        index = index_file.last_saved(project)
        return index if index is not None and index_file.was_built_here(index, project) and index.is_whole() else None
    except (LookupError, ValueError):
        return None
