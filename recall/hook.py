"""The entry point of every hook, and the one place where its errors are caught."""

import os
import sys

from recall.events import switches
from recall.homes import PACKAGE, Project, find_project
from recall.host import payloads

EVENTS_BY_HOOK = {
    "pre_tool_use": ("PreToolUse",),
    "post_tool_use": ("PostToolUse", "PostToolUseFailure"),
    "user_prompt_submit": ("UserPromptSubmit",),
    "session_start": ("SessionStart", "SubagentStart"),
    "pre_compact": ("PreCompact",),
    "session_end": ("SessionEnd",),
}


def main(hook: str, clone: str = "") -> None:
    """Answer the payload on standard input. Never raises."""
    try:
        reply = respond(hook, _read_standard_input(), clone)
        with open(1, "wb", closefd=False) as output:
            output.write(reply.encode(errors="replace"))
    except BaseException:
        pass  # The host has closed our pipes or is stopping us, so there is nobody to tell.


def main_in_clone(hook: str) -> None:
    """Like `main`, straight from a clone: its `.venv` has the libraries, and its `index/` is a home."""
    clone = os.path.dirname(PACKAGE)
    libraries = "Lib" if os.name == "nt" else f"lib/python3.{sys.version_info.minor}"
    sys.path.append(os.path.join(clone, ".venv", libraries, "site-packages"))
    main(hook, clone)


def respond(hook: str, data: bytes, clone: str = "") -> str:
    """The reply to one payload. A fault is recorded for `recall doctor`, and the reply is then silence."""
    silence = "" if hook == "pre_compact" else "{}"
    project = None
    try:
        if switches.is_off_in_environment():
            return silence
        payload = payloads.parse_payload(data, EVENTS_BY_HOOK[hook])
        project = find_project(cwd=payload.cwd, clone=clone)
        reply = _handle(hook, project, payload)
        project.state.mark_call(payload.event)
    except Exception as error:
        from recall.events import faults

        faults.record((project or find_project(clone=clone)).state, hook, error)
        return silence
    return reply or silence


def _handle(hook: str, project: Project, payload: payloads.Payload) -> str:
    if hook in ("session_start", "pre_compact", "session_end"):
        from recall.events import lifecycle

        return lifecycle.handle(project, payload)
    from recall.events import calls

    return calls.handle(project, payload)


def _read_standard_input() -> bytes:
    with open(0, "rb", closefd=False) as source:
        data = source.read(payloads.MAX_BYTES + 1)
        while len(data) > payloads.MAX_BYTES and source.read(1 << 20):
            pass  # Leaving the rest unread would break the host's pipe.
    return data
