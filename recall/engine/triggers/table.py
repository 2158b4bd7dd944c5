"""Every kind of trigger. A new one is a class and a row here."""

from collections.abc import Iterator

from recall.engine.action import Action
from recall.engine.shell.programs import Programs
from recall.engine.triggers.base import TriggerKind
from recall.engine.triggers.calls import AnyTrigger, CommandTrigger, ToolTrigger
from recall.engine.triggers.conversation import ErrorTrigger, PromptTrigger, StopTrigger
from recall.engine.triggers.files import ContentTrigger, PathTrigger, ReadTrigger, is_among
from recall.engine.triggers.keywords import KeywordsTrigger
from recall.model.event import EventKind
from recall.model.match import Hit, Match
from recall.model.trigger import TriggerColumns

TRIGGERS: dict[str, TriggerKind] = {
    kind.name: kind
    for kind in (
        AnyTrigger(),
        CommandTrigger(),
        PathTrigger(),
        ContentTrigger(),
        ToolTrigger(),
        ReadTrigger(),
        KeywordsTrigger(),
        PromptTrigger(),
        ErrorTrigger(),
        StopTrigger(),
    )
}
BEFORE_THE_CALL = frozenset(name for name, kind in TRIGGERS.items() if EventKind.BEFORE_CALL in kind.events)


def hits_of(trigger: TriggerColumns, action: Action) -> Iterator[Hit]:
    """Every place where the pattern is, whatever `only_if` says."""
    # `command` comes last: where the shell cannot be parsed, its hit may not stop the call, and another's may.
    names = trigger.triggers
    for name in sorted(names, key="command".__eq__) if len(names) > 1 else names:
        kind = TRIGGERS[name]
        for part in kind.parts(trigger, action):
            if not trigger.paths or is_among(trigger.paths, part):
                yield from kind.hits(trigger, part, action)


def place_of(match: Match) -> str:
    """Says in words where the match is. That can quote the call, which the log never may."""
    return TRIGGERS[match.trigger].describe(match)


def example_action(name: str, text: str, programs: Programs) -> Action:
    return Action([TRIGGERS[name].example(text)], programs)
