"""What has happened in a session, as far as some rule's condition asks. It holds no command, content or prompt.

For each watch it keeps the sequence numbers of the latest times at which that happened.
"""

import time
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple, Self, TypedDict, TypeVar

from recall.model.event import Event
from recall.text.digest import digest

MAX_ENTRIES = 20_000
MAX_KEYS = 2000
_REMEMBERED = 50
_Value = TypeVar("_Value")


class EntryEffect(Enum):
    """What an entry does to its key."""

    COUNT = auto()
    CLEAR = auto()
    NOTHING = auto()


class HistoryEntry(NamedTuple):
    """One watch, seen in one prompt or command."""

    position: int
    """Of its command within the call."""
    watch: str
    key: str
    """The watch, and the worktree or the agent for which it counts."""
    effect: EntryEffect
    keep: int
    """How many of the key's numbers a clause may need."""
    file: str


class CallStart(TypedDict):
    """What the end of a call can no longer tell."""

    folder: str
    absent: list[str]
    """The files that did not exist yet."""


@dataclass
class History:
    """What a session has done that conditions ask about, in fields of plain JSON. By default nothing is known."""

    began: int = field(default_factory=lambda: time.time_ns() // 1000)
    sequence: int = 1
    """Only what came after a watch's number in `watched_since` is known of it, so 0 is a session's very start."""
    turn: int = 0
    turn_start: int = 0
    watched_since: dict[str, int] | None = None
    numbers: dict[str, list[int]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    """The file of each key's last entry."""
    counts: dict[str, int] = field(default_factory=dict)
    """By watch."""
    activity: dict[str, int] = field(default_factory=dict)
    """The number of each agent's last entry."""
    running: dict[str, CallStart] = field(default_factory=dict)
    tasks: dict[str, list[Any]] = field(default_factory=dict)
    """The turn and the agent that started each piece of background work."""
    missed_steps: dict[str, list[list[str]]] = field(default_factory=dict)
    """For each watch, the agents and lessons that have asked for it in this turn."""

    @classmethod
    def from_the_start(cls, watches: set[str]) -> Self:
        """The session starts or is cleared, so all that has happened is known: nothing."""
        return cls(sequence=0, watched_since=dict.fromkeys(watches, 0))

    def follow(self, watches: set[str]) -> None:
        """Take note of the watches that have been added or removed since the last time."""
        if len(self.numbers) > MAX_KEYS or sum(map(len, self.numbers.values())) > MAX_ENTRIES:
            vars(self).update(vars(History()))
        known = self.watched_since
        if known is None or known.keys() != watches:
            self.sequence += known is not None
            self.watched_since = {watch: (known or {}).get(watch, self.sequence) for watch in watches}
            self.numbers = {key: numbers for key, numbers in self.numbers.items() if key.split(" ")[1] in watches}
            self.files = {key: file for key, file in self.files.items() if key in self.numbers}

    def knows(self, watch: str, since: int) -> bool:
        """Whether all that the watch would have seen after this number has been entered."""
        return (self.watched_since or {}).get(watch, since + 1) <= since

    def start_turn(self) -> None:
        self.turn, self.turn_start, self.missed_steps = self.turn + 1, self.sequence, {}

    def forget_reads(self, agent: str) -> None:
        """After a compaction the agent no longer knows what it has read."""
        for key in [key for key in self.numbers if key.startswith("read ") and key.endswith(f" {agent}")]:
            del self.numbers[key]

    def add(self, agent: str, entries: list[HistoryEntry]) -> None:
        """Enter a prompt, or the commands of a call, in their order."""
        start = self.sequence
        for position, watch, key, effect, keep, file in entries:
            self.sequence = number = start + 1 + position
            if effect is EntryEffect.CLEAR:
                self.numbers.pop(key, None)
            elif effect is EntryEffect.COUNT:
                self.numbers[key] = [*self.numbers.get(key, ()), number][-keep:]
                self.counts[watch] = self.counts.get(watch, 0) + 1
                if file:
                    self.files[key] = file
        self.activity = latest(self.activity | {agent: self.sequence}, _REMEMBERED)

    def after(self, agent: str, entries: list[HistoryEntry]) -> "History":
        """A copy in which the earlier commands of a call have happened."""
        copy = replace(self, numbers=dict(self.numbers), files=dict(self.files), counts=dict(self.counts))
        copy.add(agent, entries)
        return copy

    def note_start(self, event: Event, start: CallStart) -> None:
        self.running = latest(self.running | {_call_key(event): start}, _REMEMBERED)

    def take_start(self, event: Event) -> CallStart | None:
        return self.running.pop(_call_key(event), None) if self.running else None

    def note_tasks(self, event: Event) -> None:
        new = {id: [self.turn, event.agent_id] for id in map(digest, event.tasks) if id not in self.tasks}
        self.tasks = latest(self.tasks | new, _REMEMBERED)

    def is_busy(self, event: Event) -> bool:
        """Whether background work that this turn started is still running. A subagent answers for its own alone."""
        started = [self.tasks.get(digest(id), [self.turn, ""]) for id in event.tasks]
        return any(turn == self.turn and event.agent_id in ("", agent) for turn, agent in started)


def latest(entries: dict[str, _Value], count: int) -> dict[str, _Value]:
    return entries if len(entries) <= count else dict(list(entries.items())[-count:])


def _call_key(event: Event) -> str:
    return digest(event.agent_id, event.call_id or event.retry_key())
