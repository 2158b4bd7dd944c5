"""Reads a hook's payload. Any field may be missing or of the wrong type."""

from recall import fastjson
from recall.matching.action import Action
from recall.project.homes import Project

MAX_BYTES = 8 * 1024 * 1024
SHELL_TOOLS = ("Bash", "PowerShell")
WRITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
READING_TOOLS = ("Read", "NotebookRead")
INTENT_FIELDS = {
    "Agent": ("prompt", "description"),
    "Task": ("prompt", "description"),
    "WebFetch": ("url", "prompt"),
}
INTENT_TOOLS = (*SHELL_TOOLS, *WRITING_TOOLS, "Skill", *INTENT_FIELDS)
MATCHED_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit")
_MAX_ID_LENGTH = 200
_MAX_PATH_LENGTH = 4096
# The host sends a background task's report as a prompt, and gives it no `source`.
_NOT_TYPED = ("<task-notification>",)


class PayloadError(ValueError):
    """Its message never quotes the payload."""


class Payload:
    def __init__(self, fields: dict[str, object], events: tuple[str, ...] = MATCHED_EVENTS) -> None:
        """`events` are those that the hook serves, the usual one first."""
        self._fields = fields
        self._input = _mapping(fields.get("tool_input"))
        self.event = self._event_among(events)
        self.session_id, self.agent_id, self.tool_use_id, self.prompt_id, self.tool, self.source = (
            _text(fields, name)[:_MAX_ID_LENGTH]
            for name in ("session_id", "agent_id", "tool_use_id", "prompt_id", "tool_name", "source")
        )
        self.cwd = _text(fields, "cwd")[:_MAX_PATH_LENGTH].replace("\0", "")
        self.transcript_path = _text(fields, "transcript_path")[:_MAX_PATH_LENGTH].replace("\0", "")
        self.file = ""
        if self.tool in WRITING_TOOLS or self.tool in READING_TOOLS:
            self.file = _text(self._input, "file_path") or _text(self._input, "notebook_path")

    def action(self, project: Project) -> Action:
        action = Action()
        if self.event == "UserPromptSubmit":
            prompt = _text(self._fields, "prompt")
            is_typed = self.source in ("", "user", "sdk") and not prompt.startswith(_NOT_TYPED)
            action.prompt = prompt if is_typed else ""
            return action
        if self.file:
            from recall.project.paths import is_rule_file, relative_path

            if self.tool in WRITING_TOOLS and is_rule_file(project, self.file, self.cwd):
                return action
            action.file = relative_path(project, self.file, self.cwd)
        if self.tool in SHELL_TOOLS:
            action.command, action.is_powershell = _text(self._input, "command"), self.tool == "PowerShell"
        if self.event == "PreToolUse":
            self._add_intent(action)
        else:
            self._add_result(action)
        return action

    def arrival(self) -> str:
        """The same for a call that reaches us twice because the hooks are wired twice; "" where that is unknown."""
        if self.event == "UserPromptSubmit":
            return self.prompt_id and f"{self.prompt_id}\n{_text(self._fields, 'prompt')}"
        return self.tool_use_id and f"{self.event}\n{self.tool_use_id}"

    def attempt(self) -> str:
        """The same for a call and its retry."""
        if self.tool in SHELL_TOOLS:
            return _text(self._input, "command").strip()
        if self.tool in WRITING_TOOLS:
            return "\0".join([self.file, *(old for old, _ in self._edits())])
        return repr((self.tool, sorted(item for item in self._input.items() if item[0] != "description")))

    def _event_among(self, events: tuple[str, ...]) -> str:
        if (named := _text(self._fields, "hook_event_name")) in events:
            return named
        signs = {"error": "PostToolUseFailure", "tool_response": "PostToolUse", "prompt": "UserPromptSubmit"}
        return next((event for field, event in signs.items() if self._fields.get(field) and event in events), events[0])

    def _add_intent(self, action: Action) -> None:
        action.tool = self.tool
        action.reads, action.writes = self.tool in READING_TOOLS, self.tool in WRITING_TOOLS
        if action.writes:
            action.edits = self._edits()
            path = "/" + action.file if action.file else self.file.replace("\\", "/")
            spellings = [path, path.replace("/", "\\")] if "\\" in self.file else [path]
            action.texts = [*spellings, *(new for _, new in action.edits)]
        elif self.tool == "Skill":
            action.texts = [f"{_text(self._input, 'skill')} {_text(self._input, 'args')}"]
        elif self.tool in SHELL_TOOLS:
            action.texts = [action.command]
        else:
            action.texts = [_text(self._input, name) for name in INTENT_FIELDS.get(self.tool, ())]

    def _edits(self) -> list[tuple[str, str]]:
        if self.tool == "Write":
            return [("", _text(self._input, "content"))]
        if self.tool == "NotebookEdit":
            is_deletion = self._input.get("edit_mode") == "delete"
            return [] if is_deletion else [("", _text(self._input, "new_source"))]
        listed = self._input.get("edits")
        edits = map(_mapping, listed) if isinstance(listed, list) else [self._input]
        return [(_text(edit, "old_string"), _text(edit, "new_string")) for edit in edits]

    def _add_result(self, action: Action) -> None:
        action.failed = self.event == "PostToolUseFailure"
        if action.failed and self._fields.get("is_interrupt") is not True:
            action.output = _all_text(self._fields.get("error"))
        elif not action.failed and self.tool in SHELL_TOOLS:
            action.output = _all_text(self._fields.get("tool_response"))


def parse_payload(data: bytes, events: tuple[str, ...] = MATCHED_EVENTS) -> Payload:
    if len(data) > MAX_BYTES:
        raise PayloadError(f"the payload is over the limit of {MAX_BYTES >> 20} MB")
    try:
        fields = fastjson.loads(data.decode(errors="replace"))
    except ValueError:
        raise PayloadError("the payload is not JSON") from None
    if not isinstance(fields, dict):
        raise PayloadError("the payload is not a JSON object")
    return Payload(fields, events)


def _text(fields: dict[str, object], name: str) -> str:
    value = fields.get(name)
    return value if isinstance(value, str) else ""


def _mapping(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}


def _all_text(value: object) -> str:
    """What a tool printed, whichever shape the host gave it."""
    if isinstance(value, dict):
        value = [value.get(name) for name in ("stdout", "stderr", "text", "content", "message")]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_all_text, value)))
    return value if isinstance(value, str) else ""
