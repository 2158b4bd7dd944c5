"""What is kept about a running session, and the words that its model reads.

It starts with a `Sight`: what rules and the history's watches see in one event, before anything is looked up.
"""

from recall.hosts import base
from recall.hosts.base import Event
from recall.matching import Action
from recall.matching.index import Index, candidates_for, find_places
from recall.project import Project
from recall.project.state import digest
from recall.project.switches import is_off_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.matching.match import Match


class Sight:
    def __init__(self, index: Index, project: Project, event: Event, every_place: bool = False) -> None:
        self.index, self.project = index, project
        self.action = event.action(project)
        self.places = places_for(index, self.action, every_place)
        self._event = event
        self._intent = None if event.kind in base.CALL_ENDS else self.action
        self._watched: list[Match] | None = None

    @property
    def intent(self) -> Action:
        self._intent = self._intent or self._event.intent(self.project)
        return self._intent

    @property
    def moves(self) -> bool:
        """Whether the command may change folder. The host then reports its end from the new one."""
        return "cd " in self.intent.command or "pushd " in self.intent.command

    def needs_history(self) -> bool:
        """Most calls do not, and end without loading it."""
        event = self._event
        if not self.index.keeps_history:
            return False
        if (
            event.tasks
            or (event.kind == base.PROMPT and event.text)
            or any(place.rule.needs_history for place in self.places)
        ):
            return True
        if event.kind == base.BEFORE_CALL:
            is_noted = self.moves or self.index.watches_creation
            return is_noted and not event.is_recorded and bool(candidates_for(self.index.watches(), self.intent))
        if event.kind not in base.CALL_ENDS or event.is_interrupted:
            return False
        return bool(self.watched() or (self.moves and candidates_for(self.index.watches(), self.intent)))

    def watched(self) -> "list[Match]":
        """The places of the history's watches in the prompt or the call."""
        if self._watched is None:
            watches = self.index.watches()
            self._watched = find_places(watches, self.intent, every_place=True)
            skill = self._event.skill
            for name in {skill, skill.rpartition(":")[2]} if skill else ():
                named = Action()
                named.tool = name
                self._watched += find_places(watches, named)
        return self._watched

    def share_intent(self, before: "Sight") -> None:
        """The end of a call sets out to do what its start did, so a replay parses it once."""
        self._intent, self._watched = before.intent, before.watched()


def places_for(index: Index, action: Action, every_place: bool = False) -> "list[Match]":
    places = find_places(index, action, every_place)
    if places and is_off_for_call(action, index.wrappers):
        return []
    for place in places:
        place.pauses = place.pauses and index.may_pause
    return places


def is_off_for_call(action: Action, wrappers: list[str]) -> bool:
    """An assignment counts. The same words in a commit message do not."""
    if "RECALL_OFF" not in action.command:
        return False
    return any(is_off_by(command.assignments) for command in action.script(wrappers).commands)


def matches_for(index: Index, action: Action) -> "list[Match]":
    """The matches that hold in any session: those of rules with no condition."""
    return [place for place in places_for(index, action) if not place.rule.only_if]


def history_name(event: Event) -> str:
    return f"{digest(event.session_id)}.history"
