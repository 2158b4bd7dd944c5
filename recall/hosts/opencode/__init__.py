"""What our plugin (`plugin.js`) sends from OpenCode, and what it expects back."""

import os

from recall.hosts import base
from recall.hosts.base import Event, Host, Reply, all_text, part_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.hosts.base import Fields

_TOOLS = {
    "bash": base.BASH, "read": base.READ, "edit": base.EDIT, "write": base.WRITE, "apply_patch": base.EDIT,
    "task": base.AGENT, "skill": base.SKILL, "webfetch": "WebFetch", "websearch": "WebSearch", "grep": "Grep",
    "glob": "Glob", "todowrite": "TodoWrite", "plan_exit": "ExitPlanMode", "plan_enter": "EnterPlanMode",
}  # fmt: skip
_ARGUMENTS = {
    "filePath": "file_path",
    "oldString": "old_string",
    "newString": "new_string",
    "patchText": "patch",
    "name": "skill",
}
_SOURCES = {"session.created": "startup", "session.resumed": "resume", "session.compacted": "compact"}


def our_call(tool: str, arguments: "Fields", servers: list[str]) -> "tuple[str, Fields]":
    if tool in _TOOLS:
        return _TOOLS[tool], base.renamed(arguments, _ARGUMENTS)
    return base.mcp_tool(tool, "_", servers) if "_" in tool else tool, arguments


def working_folder(arguments: "Fields", directory: str) -> str:
    return os.path.normpath(os.path.join(directory, folder)) if (folder := text_of(arguments, "workdir")) else directory


class OpenCode(Host):
    name, title = "opencode", "OpenCode"
    session_variable = "OPENCODE_SESSION_ID"
    defers_notes, tells_user = True, False

    def parse(self, fields: "Fields", kinds: tuple[str, ...]) -> Event | None:
        given, output, session = (part_of(fields, name) for name in ("input", "output", "session"))
        folder, parent = text_of(fields, "directory"), text_of(session, "parentID")
        own = text_of(session, "id") or text_of(given, "sessionID")
        event = Event(kinds[0], host=self.name, session_id=parent or own, cwd=folder, launch_folder=folder)
        if parent:
            event.agent_id, event.agent_type = own, text_of(session, "agent")
        if event.kind == base.SESSION_START:
            event.source = _SOURCES.get(text_of(fields, "name"), "startup")
            if parent and event.source != "compact":
                event.kind, event.source = base.SUBAGENT_START, ""
        elif event.kind == base.PROMPT:
            from recall.hosts.prompts import typed_words

            parts = output.get("parts")
            typed = (
                [part for part in parts if isinstance(part, dict) and not part.get("synthetic")]
                if isinstance(parts, list)
                else []
            )
            event.text, event.prompt_id = (
                "" if parent else typed_words(all_text(typed)),
                text_of(part_of(output, "message"), "id"),
            )
        elif event.kind == base.STOP:
            event.text = text_of(session, "reply")
            return None if parent else event  # Its parent has its answer by then.
        elif event.kind != base.COMPACTION:
            servers = fields.get("servers")
            _add_call(event, given, output, list(map(str, servers)) if isinstance(servers, list) else [])
        return event

    def output(self, kind: str, reply: Reply) -> "Fields":
        texts = {"note": reply.note, "pause": reply.pause, "hold": reply.hold, "summary": reply.for_summary}
        return {name: text for name, text in texts.items() if text}


def _add_call(event: Event, given: "Fields", output: "Fields", servers: list[str]) -> None:
    failure, details = part_of(given, "state"), part_of(output, "metadata")
    arguments = part_of(given, "args") or part_of(output, "args") or part_of(failure, "input")
    event.tool, event.input = our_call(text_of(given, "tool"), arguments, servers)
    event.call_id, event.cwd = text_of(given, "callID"), working_folder(arguments, event.cwd)
    event.text = text_of(failure, "error") or text_of(output, "output") or all_text(output.get("content"))
    event.can_note = event.kind == base.AFTER_CALL and not failure
    if failure or details.get("exit") not in (0, None) or output.get("isError") is True:
        event.kind = base.FAILED_CALL
    event.is_interrupted = bool(failure and base.why_not_run(event.text)) or (
        "exit" in details and details["exit"] is None
    )


HOST = OpenCode()
