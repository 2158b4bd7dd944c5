"""Hands a payload to its event's handler. The one place where a hook's errors are caught."""

from recall.hosts.claude_code.payloads import Payload, parse_payload
from recall.project.homes import Project, find_project
from recall.session import switches

EVENTS_BY_HOOK = {
    "pre_tool_use": ("PreToolUse",),
    "post_tool_use": ("PostToolUse", "PostToolUseFailure"),
    "user_prompt_submit": ("UserPromptSubmit",),
    "session_start": ("SessionStart", "SubagentStart"),
    "pre_compact": ("PreCompact",),
    "session_end": ("SessionEnd",),
}


def respond(hook: str, data: bytes, clone: str = "") -> str:
    """The reply to one payload. A fault is recorded for `recall doctor`, and the reply is then silence."""
    silence = "" if hook == "pre_compact" else "{}"
    if switches.is_off_in_environment():
        return silence
    project = None
    try:
        payload = parse_payload(data, EVENTS_BY_HOOK[hook])
        project = find_project(cwd=payload.cwd, clone=clone)
        reply = _handle(hook, project, payload)
        project.state.mark_call(payload.event)
    except Exception as error:
        from recall.session import faults

        faults.record((project or find_project(clone=clone)).state, hook, error)
        return silence
    return reply or silence


def _handle(hook: str, project: Project, payload: Payload) -> str:
    if hook == "session_start":
        from recall.events import session_start

        return session_start.handle(project, payload)
    if hook in ("pre_compact", "session_end"):
        from recall.events import session_end

        return session_end.handle(project, payload)
    if hook == "user_prompt_submit":
        from recall.events import prompt

        return prompt.handle(project, payload)
    from recall.events import tool_call

    return tool_call.handle(project, payload)
