"""Claude Code's payloads and replies."""

from recall.hosts import base
from recall.hosts.base import Event, Host, Reply, end_of_file, part_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from recall.hosts.base import Fields

_CUT_OUTPUT_READ = 30_000


class ClaudeCode(Host):
    name, title = "claude", "Claude Code"
    project_variable, session_variable = "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SESSION_ID"
    plugin_variable = "CLAUDE_PLUGIN_ROOT"

    def parse(self, fields: "Fields", kinds: tuple[str, ...]) -> Event:
        event = self.common_event(fields, kinds)
        if event.kind in base.CALL_ENDS:
            _add_result(event, fields)
        elif event.kind in base.STOPS and isinstance(tasks := fields.get("background_tasks"), list):
            running = [
                task
                for task in tasks
                if isinstance(task, dict) and task.get("status", "running") in ("running", "pending")
            ]
            event.tasks = tuple(text_of(task, "id") for task in running)
        elif event.tool == base.SKILL:
            from recall.hosts.claude_code.files import inline_commands

            event.inline_commands = inline_commands(event.skill, event.launch_folder or event.cwd)
        return event

    def render(self, kind: str, reply: Reply) -> str:
        if kind == base.COMPACTION:
            return reply.for_summary  # The host refuses JSON here, and gives plain text to the summariser.
        # A note at a stop lets the turn go on, and unlike a block shows the user no error.
        return super().render(kind, Reply(reply.hold) if reply.hold else reply)

    def silence(self, kind: str) -> str:
        return "" if kind == base.COMPACTION else "{}"


def _add_result(event: Event, fields: "Fields") -> None:
    result = part_of(fields, "tool_response")
    event.is_interrupted = fields.get("is_interrupt") is True or result.get("interrupted") is True
    if task := text_of(result, "backgroundTaskId") or (text_of(result, "agentId") if result.get("isAsync") else ""):
        event.tasks = (task,)
    event.in_background = event.tool in base.SHELL_TOOLS and (
        bool(task) or event.input.get("run_in_background") is True
    )
    if result.get("type") == "create":
        event.is_new = True
    if saved := text_of(result, "persistedOutputPath"):  # The host keeps only the start of a long output.
        event.text += "\n" + end_of_file(saved, _CUT_OUTPUT_READ)


HOST = ClaudeCode()


def event_from(fields: "Fields", events: tuple[str, ...] = base.MATCHED_KINDS) -> Event:
    return HOST.parse(fields, events)


def read_event(data: bytes, events: tuple[str, ...] = base.MATCHED_KINDS) -> Event:
    return event_from(base.read_payload(data), events)
