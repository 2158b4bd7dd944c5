"""What has happened in a session, as far as some rule's condition asks. It holds no command, content or prompt.

Each event of a condition is a watch. The history keeps, for each watch, the sequence numbers of its latest sightings.
"""

import time

from recall.hosts.base import FAILED_CALL, Event
from recall.matching.index import Index
from recall.project.state import State, digest
from recall.session.saved import SessionFile, latest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from recall.matching.match import Match

MAX_SIGHTINGS = 20_000
MAX_KEYS = 2000
_REMEMBERED = 50
_PER_WORKTREE, _PER_AGENT = ("ran", "passed", "edited", "created", "failed"), ("read", "failed")


def key_of(word: str, watch: str, worktree: str, agent: str) -> str:
    """Edits and runs are shared within a worktree; what was read or failed is each agent's own."""
    return f"{word} {watch} {worktree if word in _PER_WORKTREE else ''} {agent if word in _PER_AGENT else ''}"


class History(SessionFile):
    def __init__(self, state: State | None, name: str = "") -> None:
        self._forget(is_whole=False)
        super().__init__(state, name)

    def _forget(self, is_whole: bool) -> None:
        self.began = time.time_ns() // 1000
        self.sequence = 0 if is_whole else 1
        """Only what came after a watch's number in `watched_since` is known of it, so 1 leaves the past unknown."""
        self.turn = self.turn_start = 0
        self.stamp = ""
        self.watched_since: dict[str, int] = {}
        self.sightings: dict[str, list[int]] = {}
        self.paths: dict[str, str] = {}
        """The file of each key's last sighting."""
        self.counts: dict[str, int] = {}
        self.activity: dict[str, int] = {}
        """The number of each agent's last sighting."""
        self.started: dict[str, dict[str, Any]] = {}
        """For calls that are running: the folder that each started in, and the files that did not exist then."""
        self.tasks: dict[str, list[Any]] = {}
        """The turn and the agent that started each piece of background work."""
        self.owed: dict[str, list[list[str]]] = {}
        """For each watch, the agents and lessons that have asked for it in this turn."""

    def begin(self, watches: Index, host: str) -> None:
        """The session starts or is cleared, so all that has happened is known: nothing."""
        self._forget(is_whole=True)
        self.follow(watches, host)

    def follow(self, watches: Index, host: str) -> None:
        """Take note of the watches that have been added or removed since the last time."""
        if len(self.sightings) > MAX_KEYS or sum(map(len, self.sightings.values())) > MAX_SIGHTINGS:
            self._forget(is_whole=False)
        if self.stamp == watches.stamp:
            return
        if self.stamp:
            self.sequence += 1
        manifest, self.stamp = watches.manifest(), watches.stamp
        wired = set(manifest["watches"]).difference(manifest["unwired"].get(host, ()))
        self.watched_since = {watch: self.watched_since.get(watch, self.sequence) for watch in sorted(wired)}
        self.sightings = {key: numbers for key, numbers in self.sightings.items() if key.split(" ")[1] in wired}
        self.paths = {key: path for key, path in self.paths.items() if key in self.sightings}

    def start_turn(self) -> None:
        self.turn, self.turn_start, self.owed = self.turn + 1, self.sequence, {}

    def forget_reads(self, agent: str) -> None:
        """After a compaction the agent no longer knows what it has read."""
        for key in [key for key in self.sightings if key.startswith("read ") and key.endswith(f" {agent}")]:
            del self.sightings[key]

    def add(self, event: Event, seen: "list[Sighting]") -> None:
        """Enter a prompt, or the commands of a call, in their order."""
        start = self.sequence
        for sighting in seen:
            watch, number = sighting.watch, start + 1 + sighting.offset
            key = key_of(watch.kind, watch.id, sighting.worktree, event.agent_id)
            self.sequence = max(self.sequence, number)
            if watch.kind == "failed" and event.kind != FAILED_CALL:
                if sighting.has_passed:
                    self.sightings.pop(key, None)
            elif watch.kind != "passed" or sighting.has_passed:
                self.sightings[key] = [*self.sightings.get(key, ()), number][-int(watch.source) :]
                self.counts[watch.id] = self.counts.get(watch.id, 0) + 1
                if sighting.file:
                    self.paths[key] = sighting.file
        self.activity = latest(self.activity | {event.agent_id: self.sequence}, _REMEMBERED)

    def after(self, event: Event, seen: "list[Sighting]") -> "History":
        """A copy in which the earlier commands of a call have happened."""
        copy = History.__new__(History)
        vars(copy).update(vars(self), sightings=dict(self.sightings), paths=dict(self.paths), counts=dict(self.counts))
        copy.add(event, seen)
        return copy

    def note_start(self, event: Event, folder: str, absent: list[str]) -> None:
        self.started = latest(self.started | {_call_key(event): {"folder": folder, "absent": absent}}, _REMEMBERED)

    def take_start(self, event: Event) -> "dict[str, Any]":
        return self.started.pop(_call_key(event), {})

    def note_tasks(self, event: Event) -> None:
        new = {id: [self.turn, event.agent_id] for id in map(digest, event.tasks) if id not in self.tasks}
        self.tasks = latest(self.tasks | new, _REMEMBERED)

    def is_busy(self, event: Event) -> bool:
        """Whether background work that this turn started is still running. A subagent answers for its own alone."""
        started = [self.tasks.get(digest(id), [self.turn, ""]) for id in event.tasks]
        return any(turn == self.turn and event.agent_id in ("", agent) for turn, agent in started)


class Sighting:
    """One watch, seen in one prompt or command."""

    def __init__(self, match: "Match", offset: int, worktree: str, has_passed: bool) -> None:
        self.watch = match.rule
        self.file = match.part.file if match.part and match.trigger in ("path", "read") else ""
        self.offset = offset
        """The place of its command within the call."""
        self.worktree = worktree
        self.has_passed = has_passed


def _call_key(event: Event) -> str:
    return digest(event.agent_id, event.call_id or event.retry_key())
