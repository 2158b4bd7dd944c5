"""What happens at each event of a session. A handler takes an `Event` and returns a `Reply`.

`respond` hands a payload to its handler, and is the one place where a hook's errors are caught.
"""

from recall.hosts import base, call_mark, host_named
from recall.hosts.base import Event, Reply
from recall.project import project_around, switches
from recall.project.state import SESSIONS, State, digest

_HANDLERS = {
    "pre_tool_use": "tool_call",
    "post_tool_use": "tool_call",
    "stop": "tool_call",
    "user_prompt_submit": "prompt",
    "pre_compact": "session_end",
}
"""The module for each hook, where it has another name."""


def respond(hook: str, data: bytes, clone: str = "", *, is_resident: bool = False, wiring: str = "") -> str:
    """The reply to one payload. A fault is recorded for `recall doctor`, and the reply is then silence.

    `hook` is a script's name, or for a host other than the default `HOST:SCRIPT:PLACE`. The place tells wirings apart.
    """
    name, script = hook.split(":")[:2] if ":" in hook else ("", hook)
    host, kinds = host_named(name), base.KINDS_BY_SCRIPT[script]
    if switches.is_off_in_environment():
        return host.silence(kinds[0])
    project = None
    try:
        event = host.parse(base.read_payload(data), kinds)
        if event is None:
            return host.silence(kinds[0])
        project = project_around(event.launch_folder or event.cwd, clone)
        event.plugin += wiring
        project.is_resident = is_resident
        reply: Reply = __import__(f"recall.events.{_HANDLERS.get(script, script)}", fromlist=["handle"]).handle(
            project, event
        )
        if host.defers_notes:
            _pass_on_notes(project.state, event, reply)
        project.state.mark_call(call_mark(host.name, event.kind), "daemon" if is_resident else "process")
        return host.render(event.kind, reply)
    except Exception as error:
        from recall.session import faults

        faults.record((project or project_around(host.launch_folder(), clone)).state, script, error)
        return host.silence(kinds[0])


def _pass_on_notes(state: State, event: Event, reply: Reply) -> None:
    """Keep a note that the host would drop now, and add those that were kept to one that it will show."""
    name = f"{SESSIONS}/{digest(event.session_id, event.agent_id)}.notes"
    if reply.note and not event.can_note:
        with state.lock():
            state.append(name, f"{reply.note}\n\n".encode(errors="replace"))
        reply.note = ""
    elif event.can_note and event.kind in (*base.CALL_ENDS, base.PROMPT) and state.has(name):
        with state.lock():
            reply.note = (state.read(name).decode(errors="replace") + reply.note).strip()
            state.remove(name)
