"""The resident hook: a tool that is in no list, and that the host calls in place of starting a script.

It is answered on the thread that reads the wire, so it never queues behind a memory tool.
"""

import json
from contextlib import suppress
from typing import Any

from recall.events import respond
from recall.hosts.claude_code.resident import SCRIPTS, TOOL, payload_from


def answer(request: dict[str, Any]) -> str:
    """The whole response, or "" if the request is not a call of the hook."""
    match request:
        case {"method": "tools/call", "params": {"name": name, "arguments": dict(arguments)}} if name == TOOL:
            result = {"content": [{"type": "text", "text": _reply(arguments)}], "resultType": "complete"}
            return json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result})
    return ""


def _reply(arguments: dict[str, Any]) -> str:
    if (script := arguments.get("script")) in SCRIPTS:
        with suppress(Exception):  # `respond` could not even record its fault. The server must outlive that.
            return respond(script, payload_from(arguments), is_resident=True)
    return "{}"
