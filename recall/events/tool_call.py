"""The per-call path: a tool call, its result, a prompt or a stop. Most match nothing, and end here."""

import os

from recall.hosts.base import STOPS, Event, Reply, strings_in
from recall.matching import index_file
from recall.matching.index import DamagedIndexError
from recall.project import HOME_NAME, Project, switches
from recall.project.state import SESSIONS
from recall.session import Sight, history_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.matching.match import Match


def handle(project: Project, payload: Event) -> Reply:
    sight = _sight(project, payload)
    if sight is None:
        return Reply()
    matches = _matches(sight, payload)
    for other in entered_projects(project, payload):
        if sight := _sight(other, payload, every_place=True):
            _keep_places_inside(sight, payload)
            matches = sorted([*matches, *_matches(sight, payload)], key=lambda match: not match.pauses)
    if not matches:
        return Reply()
    from recall.session.delivery import deliver

    return deliver(project.state, payload, matches)


def entered_projects(project: Project, event: Event) -> list[Project]:
    """The other projects that the session may be acting in, of those where the user has run `recall init`."""
    entered = []
    for root in project.other_roots():
        if event.tool:
            is_entered = root in event.cwd or any(os.path.basename(root) in text for text in strings_in(event.input))
        else:
            is_entered = root in event.cwd or os.path.exists(
                f"{root}/{HOME_NAME}/state/{SESSIONS}/{history_name(event)}"
            )
        if is_entered and (other := Project(root)).home:
            other.is_resident = project.is_resident
            entered.append(other)
    return entered


def _keep_places_inside(sight: Sight, event: Event) -> None:
    """Another project's rules hold for its own files, and for commands that run in it."""
    from recall.project.paths import relative_path
    from recall.session.circumstances import Place

    def is_inside(match: "Match") -> bool:
        site = Place(
            sight.project, event, match, sight.action.steps(sight.index.wrappers) if match.command else []
        ).site
        return bool(site and relative_path(sight.project, f"{site}/file", ""))

    sight.places = [place for place in sight.places if is_inside(place) or (event.kind in STOPS and place.rule.only_if)]


def _sight(project: Project, event: Event, every_place: bool = False) -> Sight | None:
    """None while recall is switched off."""
    if not switches.off_files(project):
        try:
            index = index_file.open_index(project)
            sight = None if index is None else Sight(index, project, event, every_place)
        except (LookupError, TypeError, ValueError) as error:  # What damage anywhere in the file comes out as.
            _report_damage(project, event, error)
            index = sight = None
        if sight is None:
            from recall.session.indexes import quick_sight

            sight = quick_sight(project, event, every_place)
        if sight.index.enabled:
            return sight
    _lose_history(project, event)
    return None


def _matches(sight: Sight, event: Event) -> "list[Match]":
    if not sight.needs_history():
        return sight.places
    from recall.session.history import History
    from recall.session.judging import Judge

    state = sight.project.state
    try:
        with state.lock():
            history = History(state, history_name(event))
            judge = Judge(sight, event, history)
            matches = judge.run()
            history.save()
            if judge.steps_done:
                from recall.session.audit import record_follow_ups

                done: list[dict[str, object]] = [
                    {"agent_id": agent, "hash": lesson, "step_done": True} for agent, lesson in judge.steps_done
                ]
                record_follow_ups(state, event, 0, done)
        return matches
    except OSError as error:
        from recall.session import faults

        faults.record(state, event.kind, error)
        _lose_history(sight.project, event)
        return [place for place in sight.places if not place.rule.only_if]


def _lose_history(project: Project, event: Event) -> None:
    """A history with a gap would say that a step was never taken. Without one, that is unknown."""
    project.state.remove(f"{SESSIONS}/{history_name(event)}")


def _report_damage(project: Project, event: Event, error: Exception) -> None:
    from recall.session import faults

    cause = str(error) if isinstance(error, DamagedIndexError) else "it could not be searched"
    faults.record(project.state, event.kind, DamagedIndexError(f"the index was damaged and is rebuilt: {cause}"))
