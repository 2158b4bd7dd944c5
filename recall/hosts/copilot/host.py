"""Copilot CLI's payloads and replies. Hooks wired under PascalCase events get Claude Code's names for its tools."""

import os
import time
from dataclasses import replace

from recall.environment import folder_from
from recall.hosts.base import Host
from recall.hosts.payloads import end_of_file, mcp_tool, renamed, why_not_run
from recall.model.event import Event, EventKind
from recall.model.reply import Effect, Reply
from recall.model.tools import AGENT, BASH, EDIT, MCP_PREFIX, POWERSHELL, READ, SKILL, WRITE
from recall.text.json_data import JsonObject, json_in, part_of, text_of

_TOOLS = {
    "bash": BASH, "powershell": POWERSHELL, "view": READ, "edit": EDIT, "create": WRITE,
    "apply_patch": EDIT, "task": AGENT, "skill": SKILL, "web_fetch": "WebFetch",
    "web_search": "WebSearch", "grep": "Grep", "glob": "Glob", "exit_plan_mode": "ExitPlanMode",
}  # fmt: skip
_ARGUMENTS = {"old_str": "old_string", "new_str": "new_string", "file_text": "content", "agent_type": "subagent_type"}
_CAMEL_CASE = {
    "sessionId": "session_id",
    "transcriptPath": "transcript_path",
    "toolName": "tool_name",
    "toolArgs": "tool_input",
    "toolResult": "tool_result",
}
_EXIT_CODE = " completed with exit code "
_END_SEARCHED, _WAIT_SECONDS = 200_000, 0.5
_MESSAGE_STARTS = ('{"type":"assistant.message"', '{"type":"user.message"')


def config_folder() -> str:
    return folder_from("COPILOT_HOME", "~/.copilot")


def our_call(tool: str, arguments: object, servers: list[str]) -> tuple[str, JsonObject]:
    tool = _TOOLS.get(tool, tool)
    if not isinstance(arguments, dict):
        return tool, {"patch": arguments} if tool == EDIT and isinstance(arguments, str) else {}
    if "-" in tool and not tool.startswith(MCP_PREFIX):
        return mcp_tool(tool, "-", servers), arguments
    is_on_a_file = tool in (READ, EDIT, WRITE)
    return tool, renamed(arguments, _ARGUMENTS | ({"path": "file_path"} if is_on_a_file else {}))


class Copilot(Host):
    name, title = "copilot", "Copilot CLI"
    tells_user, starts_late, restarts_after_compaction = False, True, False

    def parse(self, fields: JsonObject, kinds: tuple[EventKind, ...]) -> Event | None:
        fields = renamed(fields, _CAMEL_CASE)
        event = self.common_event(fields, kinds)
        is_own_session = event.session_id == event.agent_id != ""
        if is_own_session and event.kind in (EventKind.PROMPT, EventKind.STOP):
            return None  # The model wrote that prompt, and SubagentStop follows that stop.
        servers = _servers(event.launch_folder or event.cwd) if event.tool.count("-") > 1 else []
        tool, arguments = our_call(event.tool, fields.get("tool_input"), servers)
        event = replace(
            event,
            kind=EventKind.SUBAGENT_START if event.kind == EventKind.SESSION_START and event.agent_id else event.kind,
            session_id=(is_own_session and text_of(fields, "parent_agent_id")) or event.session_id,
            source="startup" if event.source == "new" else event.source,
            tool=tool,
            input=arguments,
            has_call_ids=False,
        )
        if event.kind == EventKind.AFTER_CALL:
            return _with_result(event, part_of(fields, "tool_result"))
        if event.kind == EventKind.FAILED_CALL:
            return replace(event, is_interrupted=bool(why_not_run(event.text)))
        if event.kind == EventKind.STOP:
            return replace(event, text=event.text or _last_reply(event.transcript_path))
        return event

    def output(self, kind: EventKind, reply: Reply) -> JsonObject:
        return {"additionalContext": reply.text} if reply.effect == Effect.NOTE else super().output(kind, reply)


def _with_result(event: Event, result: JsonObject) -> Event:
    text = text_of(result, "text_result_for_llm") or text_of(result, "textResultForLlm")
    if not event.command:
        return replace(event, text=text)
    _, has_ended, code = text.rstrip().rpartition("\n")[2].rpartition(_EXIT_CODE)
    kind = EventKind.FAILED_CALL if has_ended and code != "0>" else event.kind
    return replace(event, kind=kind, text=text, in_background=not has_ended)


def _servers(folder: str) -> list[str]:
    """A name may hold a hyphen itself."""
    paths = (os.path.join(config_folder(), "mcp-config.json"), f"{folder}/.mcp.json", f"{folder}/.github/mcp.json")
    return [
        "github-mcp-server",
        *(name for path in paths for name in part_of(json_in(end_of_file(path, 1 << 20)), "mcpServers")),
    ]


def _last_reply(transcript: str) -> str:
    """The payload of a stop does not have it, and the transcript gets it a moment after the hook has started."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while text := end_of_file(transcript, _END_SEARCHED):
        messages = (line for line in reversed(text.split("\n")) if line.startswith(_MESSAGE_STARTS))
        last = json_in(next(messages, ""))
        if last.get("type") == "assistant.message" and not part_of(last, "data").get("toolRequests"):
            return text_of(part_of(last, "data"), "content")
        if time.monotonic() > deadline:
            break
        time.sleep(0.005)
    return ""


HOST = Copilot()
