"""The resident hook: a tool that is in no list, and that the host calls in place of starting a script.

It is answered on the thread that reads the wire, so it never queues behind a memory tool.
"""

import json
import os
from contextlib import suppress
from typing import Any

from recall.events.dispatch import respond
from recall.hosts.claude_code.resident import SCRIPTS, TOOL, payload_from
from recall.matching import index_file
from recall.matching.index import Index
from recall.matching.warm_index import WarmIndex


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
            return respond(script, payload_from(arguments))
    return "{}"


_latest: dict[tuple[int, ...], WarmIndex] = {}


def keep_between_calls() -> None:
    """Whether the index is true to the rule files is still asked at every call."""
    index_file.read_index = _read


def _read(file: int) -> Index:
    """A copy and not a map, as a mapped file that someone cuts short would kill the server."""
    status = os.fstat(file)
    identity = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    if identity not in _latest:
        _latest.clear()
        with open(file, "rb", closefd=False) as source:
            _latest[identity] = WarmIndex(source.read())
    return _latest[identity]
