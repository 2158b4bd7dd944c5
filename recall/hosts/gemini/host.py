"""Gemini CLI's payloads and replies."""

import os
from collections.abc import Mapping
from dataclasses import replace

from recall.environment import folder_from
from recall.hosts.base import Host
from recall.hosts.payloads import all_text, mcp_tool, renamed, why_not_run
from recall.model.event import CALL_ENDS, Event, EventKind
from recall.model.reply import Effect, Reply
from recall.model.tools import AGENT, BASH, EDIT, POWERSHELL, READ, SKILL, WRITE
from recall.text.json_data import JsonObject, part_of, text_of

_TOOLS = {
    "run_shell_command": POWERSHELL if os.name == "nt" else BASH,
    "read_file": READ, "replace": EDIT, "write_file": WRITE, "activate_skill": SKILL,
    "invoke_agent": AGENT, "web_fetch": "WebFetch", "google_web_search": "WebSearch", "glob": "Glob",
    "grep_search": "Grep", "write_todos": "TodoWrite", "exit_plan_mode": "ExitPlanMode",
}  # fmt: skip
_ARGUMENTS = {"name": "skill", "agent_name": "subagent_type", "is_background": "run_in_background"}
_OWN_LINES = ("<untrusted_context>", "</untrusted_context>", "Process Group PGID: ", "Background PIDs: ")


def config_folder() -> str:
    return os.path.join(folder_from("GEMINI_CLI_HOME", "~"), ".gemini")


def our_call(tool: str, arguments: JsonObject, server: str = "") -> tuple[str, JsonObject]:
    if tool.startswith("mcp_"):
        return mcp_tool(tool.removeprefix("mcp_"), "_", [server] if server else []), arguments
    return (_TOOLS[tool], renamed(arguments, _ARGUMENTS)) if tool in _TOOLS else (tool, arguments)


def shell_result(text: str) -> tuple[str, bool]:
    """What the command printed, and whether it failed. The host adds a last line with the exit code unless it is 0."""
    lines = [line for line in text.strip().split("\n") if not line.startswith(_OWN_LINES)]
    has_failed = (
        bool(lines) and lines[-1].startswith(("Exit Code: ", "Signal: ")) and not lines[-1].endswith((": 0", "(none)"))
    )
    return "\n".join(lines).removeprefix("Output: "), has_failed


class Gemini(Host):
    name, title = "gemini", "Gemini CLI"
    kind_names: Mapping[EventKind, str] = {
        EventKind.BEFORE_CALL: "BeforeTool", EventKind.AFTER_CALL: "AfterTool", EventKind.FAILED_CALL: "AfterTool",
        EventKind.PROMPT: "BeforeAgent", EventKind.STOP: "AfterAgent",
    }  # fmt: skip
    defers_notes = True

    def parse(self, fields: JsonObject, kinds: tuple[EventKind, ...]) -> Event:
        event, mcp = self.common_event(fields, kinds), part_of(fields, "mcp_context")
        tool, arguments = our_call(event.tool, event.input, text_of(mcp, "server_name"))
        can_note = event.kind != EventKind.BEFORE_CALL
        event = replace(event, tool=tool, input=arguments, can_note=can_note, knows_agent=False, has_call_ids=False)
        if event.command and (folder := text_of(arguments, "dir_path")):
            event = replace(event, cwd=os.path.normpath(os.path.join(event.cwd, folder)))
        if event.kind == EventKind.STOP:
            return replace(event, text=text_of(fields, "prompt_response"))
        return _with_result(event, part_of(fields, "tool_response")) if event.kind in CALL_ENDS else event

    def output(self, kind: EventKind, reply: Reply) -> JsonObject:
        return (
            {"decision": "deny", "reason": reply.text} if reply.effect == Effect.DENY else super().output(kind, reply)
        )


def _with_result(event: Event, result: JsonObject) -> Event:
    text, has_failed = all_text(result.get("llmContent")), False
    if error := result.get("error"):
        text, has_failed = all_text(error) or text, True
    elif event.command:
        text, has_failed = shell_result(text)
    return replace(
        event,
        kind=EventKind.FAILED_CALL if has_failed else EventKind.AFTER_CALL,
        text=text,
        can_note=not error,
        in_background=bool(event.command) and not error and event.input.get("run_in_background") is True,
        is_interrupted=text.startswith("Command was cancelled") or bool(error and why_not_run(text)),
    )


HOST = Gemini()
