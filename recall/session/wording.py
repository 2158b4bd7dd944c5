"""The words that the model reads. A rule's text is quoted, on one line, and cannot pose as the host."""

from recall.hosts import base
from recall.matching.rule import POSSIBLY_RELATED, PROJECT_HOME, USER_HOME, Rule

MAX_RULE_LENGTH = 1500
# The host moves context past 10,000 characters to a file, and counts an emoji as two.
MAX_RECAP_LENGTH = 4500
_MAX_LABEL_LENGTH = 200
_MAX_REASON_LENGTH = 300
_HOST_TAGS = (
    "system", "antml", "function_", "invoke", "parameter", "tool_", "human", "assistant", "user-prompt",
    "command-", "local-command", "task-notification", "persisted-output",
)  # fmt: skip


_OPENINGS = {
    base.BEFORE_CALL: (
        "RECALL — this call matches a lesson on record. The lesson did not stop it; act on it if it applies:"
    ),
    base.PROMPT: "RECALL — this request matches a lesson on record:",
    **dict.fromkeys(base.CALL_ENDS, "RECALL — this error has a known fix:"),
    **dict.fromkeys(base.STOPS, "RECALL — before you finish: a lesson on record applies. Act on it, or say why not:"),
}
_HOMES = {PROJECT_HOME: "[this project's] ", USER_HOME: "[the user's own] "}


def note(event: str, rules: list[Rule], reasons: list[str] | None = None) -> str:
    return "\n".join([_OPENINGS[event], *map(_lesson, rules, reasons or [""] * len(rules))])


def pause(rules: list[Rule], reasons: list[str] | None = None) -> str:
    """Hosts put words such as "hook error" in front of this."""
    opening = "RECALL — nothing is broken. This call is paused, and has not run, so that you read this first:"
    closing = "If that applies, change the call. If not, sending the same call again will run it."
    return "\n".join([opening, *map(_lesson, rules, reasons or [""] * len(rules)), closing])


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
