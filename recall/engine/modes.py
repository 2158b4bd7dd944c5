"""What each word of the `mode` column does. A new mode is a value of `Mode`, a class and a row here."""

from recall.model.event import CALL_ENDS, STOPS, EventKind
from recall.model.reply import Effect
from recall.model.rule import Mode


class Note:
    effect = Effect.NOTE
    """On the call."""
    without_pauses = Mode.NOTE
    """What it becomes where the config forbids pauses, or where one could not be recorded."""

    def stops(self, was_retried: bool) -> bool:
        """Whether it stops the call. `was_retried` says that it has, and that the agent then insisted."""
        return False

    def framed(self, kind: EventKind, lessons: list[str]) -> list[str]:
        """The lines that the model reads."""
        return [_NOTE_OPENINGS[kind], *lessons]


class Pause(Note):
    effect = Effect.DENY

    def stops(self, was_retried: bool) -> bool:
        return not was_retried

    def framed(self, kind: EventKind, lessons: list[str]) -> list[str]:
        """Hosts put words such as "hook error" in front of this."""
        opening = "RECALL — nothing is broken. This call is paused, and has not run, so that you read this first:"
        return [opening, *lessons, "If that applies, change the call. If not, sending the same call again will run it."]


MODES = {Mode.NOTE: Note(), Mode.PAUSE: Pause()}
_NOTE_OPENINGS = {
    EventKind.BEFORE_CALL: (
        "RECALL — this call matches a lesson on record. The lesson did not stop it; act on it if it applies:"
    ),
    EventKind.PROMPT: "RECALL — this request matches a lesson on record:",
    **dict.fromkeys(CALL_ENDS, "RECALL — this error has a known fix:"),
    **dict.fromkeys(STOPS, "RECALL — before you finish: a lesson on record applies. Act on it, or say why not:"),
}
strength = list(Mode).index
