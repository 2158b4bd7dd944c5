"""Reads what hosts send and write. Any field may be missing or of the wrong type."""

import os
from collections.abc import Iterable

from recall import environment
from recall.hook import MAX_PAYLOAD_BYTES
from recall.model.tools import MCP_PREFIX
from recall.problems import HarmlessError
from recall.text.json_data import JsonObject, from_json

_SIGNS_OF_NOT_RUNNING = {
    "paused": ("recall — ", "pretooluse hook", "tool execution blocked"),
    "rejected": ("user rejected", "rejected by user", "user denied", "denied by user"),
    "cancelled": ("execution aborted", "cancelled by", "operation cancelled", "has specified a rule which prevents"),
}


def read_payload(data: bytes) -> JsonObject:
    if len(data) > MAX_PAYLOAD_BYTES:
        raise HarmlessError(f"the payload is over the limit of {MAX_PAYLOAD_BYTES >> 20} MB")
    try:
        fields = from_json(data)
    except ValueError:
        raise HarmlessError("the payload is not JSON") from None
    if not isinstance(fields, dict):
        raise HarmlessError("the payload is not a JSON object")
    return fields


def renamed(arguments: JsonObject, names: dict[str, str]) -> JsonObject:
    """A call's arguments under recall's names."""
    return {names.get(name, name): value for name, value in arguments.items()}


def mcp_tool(name: str, separator: str, servers: Iterable[str]) -> str:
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
