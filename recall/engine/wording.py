"""The words that the model reads. A rule's text is quoted, on one line, and cannot pose as the host."""

from collections.abc import Sequence

from recall.engine.modes import MODES, strength
from recall.model.event import STOPS, EventKind
from recall.model.match import Match
from recall.model.reply import Effect, Reply
from recall.model.rule import POSSIBLY_RELATED, PROJECT_HOME, USER_HOME, Rule

MAX_RULE_LENGTH = 1500
# The host moves context past 10,000 characters to a file, and counts an emoji as two.
MAX_RECAP_LENGTH = 4500
_MAX_LABEL_LENGTH = 200
_MAX_REASON_LENGTH = 300
_HOST_TAGS = (
    "system", "antml", "function_", "invoke", "parameter", "tool_", "human", "assistant", "user-prompt",
    "command-", "local-command", "task-notification", "persisted-output",
)  # fmt: skip


_HOMES = {PROJECT_HOME: "[this project's] ", USER_HOME: "[the user's own] "}


def reply_for(kind: EventKind, shown: Sequence[Match]) -> Reply:
    """The reply that shows these lessons. The strongest mode among them decides the call."""
    if not shown:
        return Reply()
    mode = MODES[max((match.mode for match in shown), key=strength)]
    lines = mode.framed(kind, [_lesson(match.rule, match.reason) for match in shown])
    return Reply("\n".join(lines), Effect.HOLD if kind in STOPS else mode.effect)


def for_the_summariser(rules: list[Rule]) -> str:
    return _recap(
        "RECALL — these lessons came up in this conversation. Keep them in the summary, word for word:", rules
    )


def after_compaction(rules: list[Rule]) -> str:
    return _recap("RECALL — these lessons came up before the compaction, and still hold:", rules)


def _recap(opening: str, rules: list[Rule]) -> str:
    """As many whole lessons as fit, the latest first."""
    lines, length = [opening], len(opening)
    for line in map(_lesson, reversed(rules)):
        length += len(line) + 1
        if length > MAX_RECAP_LENGTH:
            lines.append(f"({len(rules) + 1 - len(lines)} more will come up again when they apply.)")
            break
        lines.append(line)
    return "\n".join(lines) if rules else ""


def _lesson(rule: Rule, reason: str = "") -> str:
    labels = [inert(rule.kind, _MAX_LABEL_LENGTH), rule.source and "from " + inert(rule.source, _MAX_LABEL_LENGTH)]
    if rule.on == "keywords" and POSSIBLY_RELATED not in rule.kind:
        labels.append(POSSIBLY_RELATED)
    label = ", ".join(filter(None, labels))
    line = f"- {_HOMES.get(rule.home, '')}“{inert(rule.rule, MAX_RULE_LENGTH)}”" + (f" ({label})" if label else "")
    return f"{line}\n  Why now: {inert(' '.join(reason.split()), _MAX_REASON_LENGTH)}." if reason else line


def inert(text: str, limit: int) -> str:
    first, *rest = text[: limit + 1].split("<")
    text = first + "".join(("&lt;" if _is_host_tag(part) else "<") + part for part in rest)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _is_host_tag(text: str) -> bool:
    return "".join(filter(str.isprintable, text)).lstrip("/\\ ").lower().startswith(_HOST_TAGS)
