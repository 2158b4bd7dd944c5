"""Claude Code's payloads and replies."""

from dataclasses import replace

from recall.hosts.base import Host
from recall.hosts.claude_code.files import inline_commands
from recall.hosts.payloads import end_of_file
from recall.model.event import CALL_ENDS, STOPS, Event, EventKind
from recall.model.reply import Effect, Reply
from recall.model.tools import SHELL_TOOLS, SKILL
from recall.text.json_data import JsonObject, part_of, text_of

_CUT_OUTPUT_READ = 30_000


class ClaudeCode(Host):
    name, title = "claude", "Claude Code"

    def parse(self, fields: JsonObject, kinds: tuple[EventKind, ...]) -> Event:
        event = self.common_event(fields, kinds)
        if event.kind in CALL_ENDS:
            return _with_result(event, fields)
        if event.kind in STOPS and isinstance(tasks := fields.get("background_tasks"), list):
            running = (
                it for it in tasks if isinstance(it, dict) and it.get("status", "running") in ("running", "pending")
            )
            return replace(event, tasks=tuple(text_of(task, "id") for task in running))
        if event.tool == SKILL:
            return replace(event, inline_commands=inline_commands(event.skill, event.launch_folder or event.cwd))
        return event

    def render(self, kind: EventKind, reply: Reply) -> str:
        if kind == EventKind.COMPACTION:
            return reply.text  # The host refuses JSON here, and gives plain text to the summariser.
        # A note at a stop lets the turn go on, and unlike a block shows the user no error.
        return super().render(kind, replace(reply, effect=Effect.NOTE) if reply.effect == Effect.HOLD else reply)


def _with_result(event: Event, fields: JsonObject) -> Event:
    result = part_of(fields, "tool_response")
    task = text_of(result, "backgroundTaskId") or (text_of(result, "agentId") if result.get("isAsync") else "")
    saved = text_of(result, "persistedOutputPath")  # The host keeps only the start of a long output.
    return replace(
        event,
        text=f"{event.text}\n{end_of_file(saved, _CUT_OUTPUT_READ)}" if saved else event.text,
        is_interrupted=fields.get("is_interrupt") is True or result.get("interrupted") is True,
        tasks=(task,) if task else (),
        in_background=event.tool in SHELL_TOOLS and (bool(task) or event.input.get("run_in_background") is True),
        is_new=True if result.get("type") == "create" else None,
    )


HOST = ClaudeCode()
