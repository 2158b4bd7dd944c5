"""What a kind of trigger must say about itself, and the search that most kinds share."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recall.engine.action import Action
from recall.engine.regex_syntax import required_literals
from recall.engine.regexes import Regex
from recall.engine.shell.programs import Programs
from recall.model.event import EventKind
from recall.model.match import Hit, Match, Part
from recall.model.trigger import TriggerColumns
from recall.text.words import fold

REGEX_SECONDS_A_CALL = 1.0


class Anchor(NamedTuple):
    """A match holds all of these literals, so the index may file the rule under any one of them."""

    channel: str
    literals: list[str]


class TriggerKind:
    name = ""
    """Its word in the `on` column."""
    channel = ""
    """The trigger whose `texts` hold its literals, if that is another."""
    place = ""
    """Where it looks, in words."""
    events: tuple[EventKind, ...] = (EventKind.BEFORE_CALL,)
    tools: tuple[str, ...] = ()
    """Those of which the hooks must see one, for it ever to fire."""
    is_about_a_mistake = True
    """Whether a second match means that the mistake was made again."""

    def texts(self, part: Part) -> Sequence[str]:
        """What it looks at. A regex is run on these."""
        raise NotImplementedError

    def fits(self, trigger: TriggerColumns, part: Part, action: Action) -> bool:
        """Whether a pattern that is no regex is there, and `unless` is not."""
        pattern, texts = fold(trigger.pattern), map(action.folded, self.texts(part))
        return any(pattern in text and not is_cancelled(trigger, text) for text in texts)

    def example(self, text: str) -> Part:
        """A part that has the text where this trigger looks, and nothing else."""
        raise NotImplementedError

    def anchors(self, pattern: str, programs: Programs) -> list[Anchor]:
        """Every match has one of them. Raises PatternError."""
        return [Anchor(self.channel or self.name, [fold(pattern)])]

    def regex_anchors(self, regex: str) -> list[Anchor]:
        return [Anchor(self.channel or self.name, [fold(literal)]) for literal in required_literals(regex)]

    def parts(self, trigger: TriggerColumns, action: Action) -> Sequence[Part]:
        return action.parts

    def hits(self, trigger: TriggerColumns, part: Part, action: Action) -> Iterator[Hit]:
        if (self.regex_fits if trigger.is_regex else self.fits)(trigger, part, action):
            yield Hit(self.name, part, position=part.position)

    def regex_fits(self, trigger: TriggerColumns, part: Part, action: Action) -> bool:
        texts = (text for text in self.texts(part) if text and not is_cancelled(trigger, action.folded(text)))
        return any(has_time_for_a_regex(action) and Regex(trigger.pattern).finds(text) for text in texts)

    def describe(self, match: Match) -> str:
        """The place of a match, for `recall try`."""
        return self.place


def is_cancelled(trigger: TriggerColumns, folded_text: str) -> bool:
    return any(fold(exception) in folded_text for exception in trigger.exceptions)


def has_time_for_a_regex(action: Action) -> bool:
    now = time.thread_time()
    action.regex_deadline = action.regex_deadline or now + REGEX_SECONDS_A_CALL
    return now <= action.regex_deadline
