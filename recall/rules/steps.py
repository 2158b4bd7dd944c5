"""Made-up calls, as the host would send them. `try`, `eval` and `lint` hold rules against these."""

KINDS = ("command", "powershell", "content", "path", "read", "tool", "prompt", "error", "output")


def payload_fields(
    kind: str, text: str, *, file: str = "untitled", old: str = "", command: str = ""
) -> dict[str, object]:
    """`content` goes into `file` in place of `old`, and `error` and `output` are what `command` gave."""
    edit = _call("Edit", file_path=file, old_string=old, new_string=text)
    payloads: dict[str, dict[str, object]] = {
        "command": _call("Bash", command=text),
        "powershell": _call("PowerShell", command=text),
        "content": edit if old else _call("Write", file_path=file, content=text),
        "path": _call("Write", file_path=text),
        "read": _call("Read", file_path=text),
        "tool": _call(text),
        "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": text},
        "error": _call("Bash", "PostToolUseFailure", command=command) | {"error": text},
        "output": _call("Bash", "PostToolUse", command=command or "make") | {"tool_response": {"stdout": text}},
    }
    return payloads[kind]


def _call(tool: str, event: str = "PreToolUse", **fields: str) -> dict[str, object]:
    return {"hook_event_name": event, "tool_name": tool, "tool_input": fields}
