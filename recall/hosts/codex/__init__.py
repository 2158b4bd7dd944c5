"""Codex's payloads and replies."""

from recall.hosts import base
from recall.hosts.base import Event, Host, Reply, end_of_file, folder_from, json_in, part_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.hosts.base import Fields

_TOOLS = {
    "spawn_agent": base.AGENT,
    "collaborationspawn_agent": base.AGENT,
    "web_search": "WebSearch",
    "update_plan": "TodoWrite",
}
_END_SEARCHED = 400_000


def config_folder() -> str:
    return folder_from("CODEX_HOME", "~/.codex")


def our_call(tool: str, arguments: "Fields") -> "tuple[str, Fields]":
    if tool == "apply_patch":
        return base.EDIT, {"patch": text_of(arguments, "command")}
    return _TOOLS.get(tool, tool), base.renamed(arguments, {"message": "prompt"}) if tool in _TOOLS else arguments


class Codex(Host):
    name, title = "codex", "Codex"
    session_variable = "CODEX_SESSION_ID"

    def parse(self, fields: "Fields", kinds: tuple[str, ...]) -> Event | None:
        event = self.common_event(fields, kinds)
        if event.kind == base.BEFORE_CALL and event.tool == "apply_patch" and fields.get("parent_tool_use_id"):
            return None  # The shell call that holds this patch has just been matched.
        event.prompt_id = text_of(fields, "turn_id")
        event.tool, event.input = our_call(event.tool, event.input)
        if event.kind == base.AFTER_CALL and _has_failed(event, fields):
            event.kind = base.FAILED_CALL
        if event.kind == base.PROMPT and event.agent_id:
            event.text = ""  # The model wrote it.
        return event

    def output(self, kind: str, reply: Reply) -> "Fields":
        return super().output(base.AFTER_CALL if kind == base.FAILED_CALL else kind, reply)


def _has_failed(event: Event, fields: "Fields") -> bool:
    """The payload has no exit code, but the transcript has it by now."""
    if not (event.command and event.call_id):
        return part_of(fields, "tool_response").get("isError") is True
    for line in reversed(end_of_file(event.transcript_path, _END_SEARCHED).split("\n")):
        if event.call_id in line and '"exit_code"' in line:
            item = part_of(part_of(json_in(line), "payload"), "item")
            if item.get("id") == event.call_id:
                return item.get("exit_code") not in (0, None)
    return False


HOST = Codex()
