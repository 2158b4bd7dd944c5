"""Made-up steps of a session, and what the hooks would make of them. It serves `try`, `eval` and `propose`."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from recall.hosts import base
from recall.hosts.base import Event
from recall.hosts.prompts import typed_words
from recall.hosts.transcripts import Compaction
from recall.matching import Action
from recall.matching.index import Index
from recall.matching.match import Match
from recall.project import Project
from recall.session.circumstances import Verdict
from recall.session.ledger import Ledger
from recall.session.replay import Replay

KINDS = (
    "command",
    "powershell",
    "content",
    "path",
    "read",
    "tool",
    "skill",
    "prompt",
    "stop",
    "compact",
    "error",
    "output",
)
_SESSION = "made-up"


class Step(NamedTuple):
    """`content` goes into `file` in place of `old`, and `error` and `output` are what `command` gave."""

    kind: str
    text: str
    file: str = "untitled"
    old: str = ""
    command: str = ""
    branch: str | None = None
    """It holds from this step on. With none given, it is the one that is checked out."""
    cwd: str = ""
    subagent: str = ""
    failed: bool = False
    new: bool | None = None
    args: Mapping[str, object] = {}

    def __str__(self) -> str:
        return self.text if self.kind == "command" else f"{self.kind}: {self.text}"

    def event(self, root: str) -> Event:
        """The event that a rule is tried on: the start of a call, or for `error` and `output` its end."""
        event = Event(base.BEFORE_CALL, session_id=_SESSION, cwd=os.path.normpath(os.path.join(root, self.cwd)))
        event.agent_id = event.agent_type = self.subagent
        event.is_new, text = self.new, self.text
        edit = (
            (base.EDIT, {"old_string": self.old, "new_string": text}) if self.old else (base.WRITE, {"content": text})
        )
        calls = {
            "command": (base.BASH, {"command": text}),
            "powershell": (base.POWERSHELL, {"command": text}),
            "content": (edit[0], {"file_path": self.file, **edit[1]}),
            "path": (base.WRITE, {"file_path": text}),
            "read": (base.READ, {"file_path": text}),
            "tool": (text, {}),
            "skill": (base.SKILL, {"skill": text}),
            "error": (base.BASH, {"command": self.command}),
            "output": (base.BASH, {"command": self.command or "make"}),
        }
        if self.kind in calls:
            event.tool, arguments = calls[self.kind]
            event.input = {**arguments, **self.args}
        stop = base.SUBAGENT_STOP if self.subagent else base.STOP
        if kind := {"prompt": base.PROMPT, "stop": stop, "error": base.FAILED_CALL, "output": base.AFTER_CALL}.get(
            self.kind
        ):
            event.kind, event.text = kind, typed_words(text) if kind == base.PROMPT else text
        return event


class Played(NamedTuple):
    """What became of the last step."""

    action: Action
    matches: list[Match]
    shown: list[Match]
    """Those that dedup and the cap let through."""
    verdicts: list[tuple[Match, list[Verdict]]]

    def verdicts_on(self, match: Match) -> list[Verdict]:
        return next((verdicts for judged, verdicts in self.verdicts if judged is match), [])

    def held_back(self) -> list[Match]:
        """For each rule whose pattern is there but whose condition fails, its first place."""
        standing = {match.rule for match in self.matches}
        return list({match.rule: match for match, _ in reversed(self.verdicts) if match.rule not in standing}.values())[
            ::-1
        ]


def play(project: Project, index: Index, steps: Sequence[Step]) -> Played:
    """One session, in memory. No command is run, and no state is read or changed."""
    session = _Session(project, index)
    for step in steps[:-1]:
        session.finish(step, session.start(step))
    return session.start(steps[-1])


class _Session:
    def __init__(self, project: Project, index: Index) -> None:
        self._project, self._index = project, index
        self._replay = Replay(project, [], [], index)
        self._ledgers: dict[str, Ledger] = {}
        self._branch: str | None = None
        self._written: set[str] = set()

    def start(self, step: Step) -> Played:
        self._branch = self._branch if step.branch is None else step.branch
        if step.kind == "compact":
            self._replay.matches(Compaction("", _SESSION, step.subagent, "", ""))
            self._ledgers.pop(step.subagent, None)
            return Played(Action(), [], [], [])
        return self._send(self._event(step))

    def finish(self, step: Step, started: Played) -> None:
        """A call that was not paused runs, and its end enters the history."""
        event = self._event(step)
        if event.kind != base.BEFORE_CALL or not event.tool or any(match.pauses for match in started.shown):
            return
        event.kind = base.FAILED_CALL if step.failed else base.AFTER_CALL
        self._send(event)
        if started.action.writes:
            self._written.add(started.action.path)
        for command in started.action.steps(self._index.wrappers) if event.command and not step.failed else ():
            self._branch = (command.checkout() or [self._branch])[0]

    def _event(self, step: Step) -> Event:
        event = step.event(self._project.root)
        event.branch = self._branch
        if event.is_new is None and (step.old or event.intent(self._project).path in self._written):
            event.is_new = False
        return event

    def _send(self, event: Event) -> Played:
        matches = self._replay.matches_of(event, self._project)
        ledger = self._ledgers.setdefault(event.agent_id, Ledger(None, event))
        shown = ledger.choose(matches, event=event) if matches else []
        return Played(event.action(self._project), matches, shown, self._replay.verdicts)
