"""The seam between recall and a host. A `Host` turns a payload into an `Event`, and a `Reply` into what it prints.

The names of events and tools here are recall's own: rules and the audit log use them, whichever host is running.
"""

import os

from recall import environment, fastjson
from recall.environment import folder_from
from recall.matching import Action
from recall.project import Project
from recall.project.state import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    Fields = dict[str, Any]

BEFORE_CALL, AFTER_CALL, FAILED_CALL = "PreToolUse", "PostToolUse", "PostToolUseFailure"
PROMPT, STOP, SUBAGENT_STOP = "UserPromptSubmit", "Stop", "SubagentStop"
SESSION_START, SUBAGENT_START, COMPACTION, SESSION_END = "SessionStart", "SubagentStart", "PreCompact", "SessionEnd"
CALL_ENDS, STOPS = (AFTER_CALL, FAILED_CALL), (STOP, SUBAGENT_STOP)
KINDS_BY_SCRIPT = {
    "pre_tool_use": (BEFORE_CALL,),
    "post_tool_use": CALL_ENDS,
    "user_prompt_submit": (PROMPT,),
    "stop": STOPS,
    "session_start": (SESSION_START, SUBAGENT_START),
    "pre_compact": (COMPACTION,),
    "session_end": (SESSION_END,),
}
"""What each hook script serves, the usual kind first."""
MATCHED_KINDS = (BEFORE_CALL, *CALL_ENDS, PROMPT, *STOPS)

BASH, POWERSHELL, EDIT, WRITE, READ, SKILL, AGENT = "Bash", "PowerShell", "Edit", "Write", "Read", "Skill", "Agent"
SHELL_TOOLS = (BASH, POWERSHELL)
WRITING_TOOLS = (EDIT, "MultiEdit", WRITE, "NotebookEdit")
READING_TOOLS = (READ, "NotebookRead")
INTENT_FIELDS = {
    AGENT: ("prompt", "description"),
    "Task": ("prompt", "description"),
    "WebFetch": ("url", "prompt"),
    "Workflow": ("script",),
    "CronCreate": ("prompt",),
}
INTENT_TOOLS = (*SHELL_TOOLS, *WRITING_TOOLS, SKILL, *INTENT_FIELDS)
MCP_PREFIX = "mcp__"
SERVER = "recall"
_OWN_TOOLS = (f"mcp__{SERVER}__", f"mcp__plugin_{SERVER}_{SERVER}__")

_SIGNS_OF_NOT_RUNNING = {
    "paused": ("recall — ", "pretooluse hook", "tool execution blocked"),
    "rejected": ("user rejected", "rejected by user", "user denied", "denied by user"),
    "cancelled": ("execution aborted", "cancelled by", "operation cancelled", "has specified a rule which prevents"),
}

MAX_BYTES = 8 * 1024 * 1024
_MAX_ID_LENGTH = 200
_MAX_PATH_LENGTH = 4096


class PayloadError(ValueError):
    """Its message never quotes the payload."""


class Event:
    """Something that happens in a session, as a hook or a transcript tells of it."""

    host = session_id = agent_id = agent_type = call_id = prompt_id = ""
    cwd = launch_folder = transcript_path = ""
    plugin = ""
    """The folder of the plugin through which it came, if it did."""
    source = ""
    """Why a context starts: startup, resume, clear, compact or fork."""
    tool = ""
    text = ""
    """What the user typed, what a call printed, or the agent's final reply."""
    inline_commands = ""
    """What a skill runs as it loads, for which no hook fires."""
    is_interrupted = in_background = False
    tasks: tuple[str, ...] = ()
    """The background work that a call starts, or that is still running at a stop."""
    was_held = False
    """Whether a hook has already held this turn."""
    can_note = True
    """Whether the host would pass on a note now. If not, the note waits for the next event that can."""
    knows_agent = has_call_ids = True
    ends_context = False
    """For a compaction after which the host gives no sign."""
    is_recorded = False
    """Whether it is from the past, of which the disk says nothing."""
    branch: str | None = None
    is_new: bool | None = None
    """Whether the file of the call did not exist before it. None leaves this and `branch` to the disk."""

    def __init__(self, kind: str, **fields: object) -> None:
        self.kind = kind
        self.input: Fields = {}
        """A call's arguments. A patch is an Edit whose `patch` holds it."""
        vars(self).update(fields)

    @property
    def command(self) -> str:
        return text_of(self.input, "command") if self.tool in SHELL_TOOLS else ""

    @property
    def file(self) -> str:
        is_on_a_file = self.tool in WRITING_TOOLS or self.tool in READING_TOOLS
        return text_of(self.input, "file_path") or text_of(self.input, "notebook_path") if is_on_a_file else ""

    def action(self, project: Project) -> Action:
        """What rules are matched against."""
        action = Action(project, self.cwd)
        if self.kind == BEFORE_CALL:
            return self.intent(project)
        if self.kind == PROMPT:
            action.prompt = self.text
            if "@" in self.text:
                from recall.hosts.prompts import mentioned_paths

                action.parts = action.parts_for([], mentioned_paths(self.text))
        elif self.kind in STOPS:
            action.reply, action.stops = self.text, True
        elif not self.file or action.set_file(self.file, [] if self.tool in WRITING_TOOLS else None):
            action.reads, action.writes, action.texts = False, False, []
            action.command, action.is_powershell = self.command, self.tool == POWERSHELL
            action.failed = self.kind == FAILED_CALL
            action.output = self.text if (action.failed or self.tool in SHELL_TOOLS) and not self.is_interrupted else ""
        return action

    def intent(self, project: Project) -> Action:
        """What the call sets out to do."""
        action, tool = Action(project, self.cwd), self.tool
        if tool in SHELL_TOOLS:
            action.command, action.is_powershell, action.texts = self.command, tool == POWERSHELL, [self.command]
        elif tool == EDIT and "patch" in self.input:
            from recall.matching.patches import changes_in_patch

            action.parts = action.parts_for(changes_in_patch(text_of(self.input, "patch")), [])
            for part in action.parts:
                part.tool = WRITE if part.is_new else EDIT
        elif tool in WRITING_TOOLS or tool in READING_TOOLS:
            if not action.set_file(self.file, self._edits() if tool in WRITING_TOOLS else None):
                return action
        elif tool == SKILL:
            action.texts = [f"{self.skill} {text_of(self.input, 'args')}", self.inline_commands]
        elif tool.startswith(MCP_PREFIX):
            action.texts = [] if tool.startswith(_OWN_TOOLS) else strings_in(self.input)
        else:
            action.texts = [text_of(self.input, name) for name in INTENT_FIELDS.get(tool, ())]
        action.tool = tool
        return action

    @property
    def skill(self) -> str:
        """The skill that the call loads, or that the user typed as `/name`."""
        if self.kind == PROMPT:
            name = self.text.split(maxsplit=1)[0][1:] if self.text.startswith("/") else ""
            return "" if "/" in name else name
        return text_of(self.input, "skill") or text_of(self.input, "command") if self.tool == SKILL else ""

    def delivery_key(self) -> str:
        """The same for an event that reaches us twice because the hooks are wired twice; "" if it has no id."""
        if self.kind == PROMPT:
            return self.prompt_id and f"{self.prompt_id}\n{self.text}"
        return self.call_id and f"{self.kind}\n{self.call_id}"

    def logged_call(self) -> str:
        """What the audit log calls the call, so that it can be found in a transcript."""
        return self.call_id if self.has_call_ids or not self.tool else self.stand_in_id()

    def stand_in_id(self) -> str:
        return "~" + digest(self.retry_key())[:6]

    def retry_key(self) -> str:
        """The same for a call and its retry."""
        if self.tool in SHELL_TOOLS:
            return self.command.strip()
        if self.file and self.tool in WRITING_TOOLS:
            return "\0".join([self.file, *(old for old, _ in self._edits())])
        return repr((self.tool, sorted(item for item in self.input.items() if item[0] != "description")))

    def _edits(self) -> list[tuple[str, str]]:
        if self.tool == WRITE:
            return [("", text_of(self.input, "content"))]
        if self.tool == "NotebookEdit":
            is_deletion = self.input.get("edit_mode") == "delete"
            return [] if is_deletion else [("", text_of(self.input, "new_source"))]
        listed = self.input.get("edits")
        edits = [edit for edit in listed if isinstance(edit, dict)] if isinstance(listed, list) else [self.input]
        return [(text_of(edit, "old_string"), text_of(edit, "new_string")) for edit in edits]


class Reply:
    """What recall answers. It never grants a permission."""

    def __init__(
        self, note: str = "", *, pause: str = "", hold: str = "", for_user: str = "", for_summary: str = ""
    ) -> None:
        self.note = note
        self.pause = pause
        """Why the call is not run this time."""
        self.hold = hold
        """Why the turn goes on."""
        self.for_user = for_user
        self.for_summary = for_summary


class Host:
    """The defaults are the JSON dialect that most hosts share. A host overrides where it differs.

    Its folder also has `wiring.py` and `transcripts.py`, which no call loads.
    """

    name = title = ""
    project_variable = session_variable = plugin_variable = ""
    kind_names: "dict[str, str]" = {}  # noqa: RUF012
    """The host's own name for each kind of event, where it has another."""
    defers_notes = False
    """Whether some of its events cannot carry a note."""
    tells_user = True
    """Whether it shows the user a line from the start of a session."""
    starts_late = False
    """Whether the first prompt may reach the hooks before the start of the session does."""

    def launch_folder(self) -> str:
        return environment.variable(self.project_variable)

    def parse(self, fields: "Fields", kinds: tuple[str, ...]) -> Event | None:
        """None for a payload that is none of our business. Any field may be missing or of the wrong type."""
        return self.common_event(fields, kinds)

    def common_event(self, fields: "Fields", kinds: tuple[str, ...]) -> Event:
        event = Event(self._kind_among(kinds, fields), host=self.name, launch_folder=self.launch_folder())
        names = ("session_id", "agent_id", "agent_type", "tool_use_id", "prompt_id", "tool_name", "source")
        ids = [text_of(fields, name)[:_MAX_ID_LENGTH] for name in names]
        event.session_id, event.agent_id, event.agent_type, event.call_id, event.prompt_id, event.tool, event.source = (
            ids
        )
        event.cwd, event.transcript_path = (
            text_of(fields, name)[:_MAX_PATH_LENGTH].replace("\0", "") for name in ("cwd", "transcript_path")
        )
        event.input, event.plugin = part_of(fields, "tool_input"), environment.variable(self.plugin_variable)
        if event.kind == PROMPT:
            from recall.hosts.prompts import typed_words

            event.text = typed_words(text_of(fields, "prompt")) if event.source in ("", "user", "sdk") else ""
        elif event.kind in STOPS:
            event.text, event.was_held = (
                text_of(fields, "last_assistant_message"),
                fields.get("stop_hook_active") is True,
            )
        elif event.kind in CALL_ENDS:
            event.text = all_text(fields.get("error" if event.kind == FAILED_CALL else "tool_response"))
        return event

    def render(self, kind: str, reply: Reply) -> str:
        output = self.output(kind, reply)
        return fastjson.dumps(output) if output else self.silence(kind)

    def output(self, kind: str, reply: Reply) -> "Fields":
        own: Fields = {"hookEventName": self.kind_names.get(kind, kind)}
        if reply.pause:
            return {"hookSpecificOutput": own | {"permissionDecision": "deny", "permissionDecisionReason": reply.pause}}
        if reply.hold:
            return {"decision": "block", "reason": reply.hold}
        output: Fields = {"hookSpecificOutput": own | {"additionalContext": reply.note}} if reply.note else {}
        return output | {"systemMessage": reply.for_user} if reply.for_user else output

    def silence(self, kind: str) -> str:
        return "{}"

    def _kind_among(self, kinds: tuple[str, ...], fields: "Fields") -> str:
        named = text_of(fields, "hook_event_name")
        if found := [kind for kind in kinds if self.kind_names.get(kind, kind) == named]:
            return found[0]
        signs = {"error": FAILED_CALL, "tool_response": AFTER_CALL, "prompt": PROMPT}
        return next((kind for field, kind in signs.items() if fields.get(field) and kind in kinds), kinds[0])


def read_payload(data: bytes) -> "Fields":
    if len(data) > MAX_BYTES:
        raise PayloadError(f"the payload is over the limit of {MAX_BYTES >> 20} MB")
    try:
        fields = fastjson.loads(data.decode(errors="replace"))
    except ValueError:
        raise PayloadError("the payload is not JSON") from None
    if not isinstance(fields, dict):
        raise PayloadError("the payload is not a JSON object")
    return fields


def text_of(record: "Fields", name: str) -> str:
    value = record.get(name)
    return value if isinstance(value, str) else ""


def part_of(record: "Fields", name: str) -> "Fields":
    value = record.get(name)
    return value if isinstance(value, dict) else {}


def renamed(arguments: "Fields", names: dict[str, str]) -> "Fields":
    """A call's arguments under recall's names."""
    return {names.get(name, name): value for name, value in arguments.items()}


def mcp_tool(name: str, separator: str, servers: "Iterable[str]") -> str:
    """`mcp__SERVER__TOOL`, from a host that joins the two by a character that either may hold."""
    known = [server for server in servers if name.startswith(server + separator)]
    server = max(known, key=len, default=name.partition(separator)[0])
    return f"{MCP_PREFIX}{server}__{name[len(server) + len(separator) :]}"


def why_not_run(error: str) -> str:
    """`paused`, `rejected`, `cancelled` or nothing, for a host that tells only in the words of an error."""
    start = error[:100].lower()
    return next((reason for reason, signs in _SIGNS_OF_NOT_RUNNING.items() if any(map(start.__contains__, signs))), "")


def all_text(value: object) -> str:
    """What a tool printed, whichever shape the host gave it."""
    if isinstance(value, dict):
        value = [value.get(name) for name in ("stdout", "stderr", "text", "content", "message")]
    if isinstance(value, list):
        return "\n".join(filter(None, map(all_text, value)))
    return value if isinstance(value, str) else ""


def strings_in(value: object) -> list[str]:
    strings, waiting = [], [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            strings.append(value)
        elif isinstance(value, dict | list):
            waiting += reversed(value.values() if isinstance(value, dict) else value)
    return strings


def json_in(text: str) -> "Fields":
    """The object that the text is, or an empty one."""
    try:
        value = fastjson.loads(text) if text else {}
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def end_of_file(path: str, length: int) -> str:
    """The last bytes of a file of the host's, or nothing if it cannot be read."""
    try:
        if not os.path.isfile(path := environment.full_path(path)):
            return ""
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - length))
            return file.read(length).decode(errors="replace")
    except (OSError, ValueError):
        return ""
