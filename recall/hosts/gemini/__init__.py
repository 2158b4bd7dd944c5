"""Gemini CLI's payloads and replies."""

import os

from recall.hosts import base
from recall.hosts.base import Event, Host, Reply, all_text, folder_from, part_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.hosts.base import Fields

_TOOLS = {
    "run_shell_command": base.POWERSHELL if os.name == "nt" else base.BASH,
    "read_file": base.READ, "replace": base.EDIT, "write_file": base.WRITE, "activate_skill": base.SKILL,
    "invoke_agent": base.AGENT, "web_fetch": "WebFetch", "google_web_search": "WebSearch", "glob": "Glob",
    "grep_search": "Grep", "write_todos": "TodoWrite", "exit_plan_mode": "ExitPlanMode",
}  # fmt: skip
_ARGUMENTS = {"name": "skill", "agent_name": "subagent_type", "is_background": "run_in_background"}
_OWN_LINES = ("<untrusted_context>", "</untrusted_context>", "Process Group PGID: ", "Background PIDs: ")


def config_folder() -> str:
    return os.path.join(folder_from("GEMINI_CLI_HOME", "~"), ".gemini")


def our_call(tool: str, arguments: "Fields", server: str = "") -> "tuple[str, Fields]":
    if tool.startswith("mcp_"):
        return base.mcp_tool(tool.removeprefix("mcp_"), "_", [server] if server else []), arguments
    return (_TOOLS[tool], base.renamed(arguments, _ARGUMENTS)) if tool in _TOOLS else (tool, arguments)


def shell_result(text: str) -> tuple[str, bool]:
    """What the command printed, and whether it failed. The host adds a last line with the exit code unless it is 0."""
    lines = [line for line in text.strip().split("\n") if not line.startswith(_OWN_LINES)]
    has_failed = (
        bool(lines) and lines[-1].startswith(("Exit Code: ", "Signal: ")) and not lines[-1].endswith((": 0", "(none)"))
    )
    return "\n".join(lines).removeprefix("Output: "), has_failed


class Gemini(Host):
    name, title = "gemini", "Gemini CLI"
    project_variable = "GEMINI_PROJECT_DIR"
    kind_names = {  # noqa: RUF012
        base.BEFORE_CALL: "BeforeTool", base.AFTER_CALL: "AfterTool", base.FAILED_CALL: "AfterTool",
        base.PROMPT: "BeforeAgent", base.STOP: "AfterAgent",
    }  # fmt: skip
    defers_notes = True

    def parse(self, fields: "Fields", kinds: tuple[str, ...]) -> Event:
        event, mcp = self.common_event(fields, kinds), part_of(fields, "mcp_context")
        event.knows_agent = event.has_call_ids = False
        event.tool, event.input = our_call(event.tool, event.input, text_of(mcp, "server_name"))
        if event.command and (folder := text_of(event.input, "dir_path")):
            event.cwd = os.path.normpath(os.path.join(event.cwd, folder))
        if event.kind == base.STOP:
            event.text = text_of(fields, "prompt_response")
        elif event.kind == base.BEFORE_CALL:
            event.can_note = False
        elif event.kind in base.CALL_ENDS:
            _add_result(event, part_of(fields, "tool_response"))
        return event

    def output(self, kind: str, reply: Reply) -> "Fields":
        return {"decision": "deny", "reason": reply.pause} if reply.pause else super().output(kind, reply)


def _add_result(event: Event, result: "Fields") -> None:
    event.text, has_failed = all_text(result.get("llmContent")), False
    if error := result.get("error"):
        event.text, has_failed, event.can_note = all_text(error) or event.text, True, False
    elif event.command:
        event.text, has_failed = shell_result(event.text)
        event.in_background = event.input.get("run_in_background") is True
    event.kind = base.FAILED_CALL if has_failed else base.AFTER_CALL
    event.is_interrupted = event.text.startswith("Command was cancelled") or bool(
        error and base.why_not_run(event.text)
    )


HOST = Gemini()
