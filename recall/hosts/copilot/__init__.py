"""Copilot CLI's payloads and replies. Hooks wired under PascalCase events get Claude Code's names for its tools."""

import os
import time

from recall.hosts import base
from recall.hosts.base import Event, Host, Reply, end_of_file, folder_from, json_in, part_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.hosts.base import Fields

_TOOLS = {
    "bash": base.BASH, "powershell": base.POWERSHELL, "view": base.READ, "edit": base.EDIT, "create": base.WRITE,
    "apply_patch": base.EDIT, "task": base.AGENT, "skill": base.SKILL, "web_fetch": "WebFetch",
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


def our_call(tool: str, arguments: object, servers: list[str]) -> "tuple[str, Fields]":
    tool = _TOOLS.get(tool, tool)
    if not isinstance(arguments, dict):
        return tool, {"patch": arguments} if tool == base.EDIT and isinstance(arguments, str) else {}
    if "-" in tool and not tool.startswith(base.MCP_PREFIX):
        return base.mcp_tool(tool, "-", servers), arguments
    is_on_a_file = tool in (base.READ, base.EDIT, base.WRITE)
    return tool, base.renamed(arguments, _ARGUMENTS | ({"path": "file_path"} if is_on_a_file else {}))


class Copilot(Host):
    name, title = "copilot", "Copilot CLI"
    project_variable, session_variable = "COPILOT_PROJECT_DIR", "COPILOT_AGENT_SESSION_ID"
    tells_user, starts_late = False, True

    def parse(self, fields: "Fields", kinds: tuple[str, ...]) -> Event | None:
        fields = base.renamed(fields, _CAMEL_CASE)
        event = self.common_event(fields, kinds)
        if event.kind == base.SESSION_START and event.agent_id:
            event.kind = base.SUBAGENT_START
        is_own_session = event.session_id == event.agent_id != ""
        if is_own_session and event.kind in (base.PROMPT, base.STOP):
            return None  # The model wrote that prompt, and SubagentStop follows that stop.
        event.session_id = (is_own_session and text_of(fields, "parent_agent_id")) or event.session_id
        event.source, event.has_call_ids = "startup" if event.source == "new" else event.source, False
        servers = _servers(event.launch_folder or event.cwd) if event.tool.count("-") > 1 else []
        event.tool, event.input = our_call(event.tool, fields.get("tool_input"), servers)
        event.ends_context = event.kind == base.COMPACTION
        if event.kind == base.AFTER_CALL:
            _add_result(event, part_of(fields, "tool_result"))
        elif event.kind == base.FAILED_CALL:
            event.is_interrupted = bool(base.why_not_run(event.text))
        elif event.kind == base.STOP:
            event.text = event.text or _last_reply(event.transcript_path)
        return event

    def output(self, kind: str, reply: Reply) -> "Fields":
        if reply.pause or reply.hold:
            return super().output(kind, reply)
        return {"additionalContext": reply.note} if reply.note else {}


def _add_result(event: Event, result: "Fields") -> None:
    event.text = text_of(result, "text_result_for_llm") or text_of(result, "textResultForLlm")
    if event.command:
        _, has_ended, code = event.text.rstrip().rpartition("\n")[2].rpartition(_EXIT_CODE)
        event.in_background = not has_ended
        event.kind = base.FAILED_CALL if has_ended and code != "0>" else event.kind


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
