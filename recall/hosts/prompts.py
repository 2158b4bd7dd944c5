"""Which words of a prompt the user typed. Hosts send their own notices, and other agents' messages, as prompts too."""

# A block that the host adds beside the user's words.
_ASIDES = (
    "system-reminder",
    "system_reminder",
    "ide_",
    "hook_context",
    "session_context",
    "user-prompt-submit-hook",
    "current_datetime",
)
# A prompt with one of these at the start of a line is not the user's at all.
_MESSAGES = (
    "<task-notification", "<teammate-message", "<cross-session-message", "<agent-message", "<channel ", "<tick>",
    "<system-notif", "<system_notif", "<subagent_notif", "<local-command-", "<hook_prompt", "[SYSTEM NOTIFICATION",
)  # fmt: skip
_MOST_PATHS = 50


def typed_words(prompt: str) -> str:
    text = without_asides(prompt).strip()
    is_a_message = any(line.lstrip().startswith(_MESSAGES) for line in text.split("\n"))
    return "" if is_a_message or text.startswith("RECALL — ") else text


def without_asides(text: str) -> str:
    """Drop what the host adds for the model, our own notes among it."""
    for start in _ASIDES if "</" in text else ():
        first, *rest = text.split(f"<{start}")
        text = first + "".join(_after_the_block(start, part) for part in rest)
    return text


def mentioned_paths(text: str) -> list[str]:
    """The files that `@src/a.py#L10` and `@"my notes.md"` put before the model."""
    paths = []
    for before, after in zip(text.split("@"), text.split("@")[1:], strict=False):
        if after.strip() and not after[0].isspace() and (before[-1:].isspace() or before[-1:] in "([`"):
            word = after[1:].partition('"')[0] if after[0] == '"' else after.split(maxsplit=1)[0]
            paths.append(word.partition("#L")[0].rstrip(".,;:!?)]`"))
    return [path for path in paths[:_MOST_PATHS] if path]


def _after_the_block(start: str, part: str) -> str:
    _, closed, rest = part.partition(f"</{start}")
    return rest.partition(">")[2] if closed else ""
