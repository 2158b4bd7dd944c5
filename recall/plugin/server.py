"""Starts the plugin's MCP server. Until the SDK is installed, a stand-in with no tools says why there are none."""

import json
import sys

from recall import __version__
from recall.plugin.environment import Environment, hand_over

_NOT_READY = "recall is still setting itself up, so its memory tools come with the next session. Carry on without them."


def main(data_folder: str) -> None:
    environment = Environment(data_folder)
    if not environment.python:
        _stand_in()
    else:
        hand_over(environment.command("mcp"))


def _stand_in() -> None:
    for line in filter(bytes.strip, sys.stdin.buffer):
        request = json.loads(line)
        if "id" in request and "method" in request:
            answer = _answer(request["method"], request.get("params", {}).get("protocolVersion"))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)


def _answer(method: str, version: "str | None") -> "dict[str, object]":
    about = {"serverInfo": {"name": "recall", "version": __version__}, "instructions": _NOT_READY}
    results = {
        "initialize": {"protocolVersion": version, "capabilities": {"tools": {}}, **about},
        "tools/list": {"tools": []},
        "ping": {},
    }
    return {"result": results[method]} if method in results else {"error": {"code": -32601, "message": _NOT_READY}}
