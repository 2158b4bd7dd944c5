"""Runs a host against a stand-in for its model. Start it in a network namespace of its own.

Standard input is JSON: `command`, `environment` and `calls`, the tool call that the model makes at each turn.
`ADDRESS` in the first two becomes the model's address. Standard output lists what the model was told before each turn.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SET_INTERFACE_FLAGS, UP = 0x8914, 1
job, heard = json.load(sys.stdin), []


def strings(value):
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in strings(item)]
    return [value] if isinstance(value, str) else []


def is_the_models(message):
    return message.get("role") in ("assistant", "model") or message.get("type", "").endswith("_call")


def next_call(request):
    """None ends the turn. A request with no tools is for a title or a summary."""
    messages = request.get("input") or request.get("messages") or request["contents"]
    if not any(holder.get("tools") for holder in (request, *messages)):
        return None
    last = max((number for number, message in enumerate(messages) if is_the_models(message)), default=-1)
    heard.append("\n".join(strings(messages[last + 1 :])))
    return job["calls"].pop(0) if job["calls"] else None


def responses_api(call, id):
    item = {"type": "message", "id": id, "role": "assistant", "content": [{"type": "output_text", "text": "Finished."}]}
    if call and isinstance(call["input"], str):
        item = {"type": "custom_tool_call", "call_id": id, **call}
    elif call:
        item = {"type": "function_call", "call_id": id, "arguments": json.dumps(call.pop("input")), **call}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id, "usage": usage}},
    ]


def chat_api(call, id):
    message = {"role": "assistant", "content": "" if call else "Finished."}
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        message["tool_calls"] = [{"index": 0, "id": id, "type": "function", "function": function}]
    choice = {"index": 0, "delta": message, "finish_reason": "tool_calls" if call else "stop"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return [
        {
            "id": id,
            "object": "chat.completion.chunk",
            "created": 0,
            "model": "none",
            "choices": [choice],
            "usage": usage,
        }
    ]


def gemini_api(call, id):
    part = {"functionCall": {"name": call["name"], "args": call["input"]}} if call else {"text": "Finished."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = responses_api if "/responses" in self.path else chat_api if "/chat/" in self.path else gemini_api
        if api is gemini_api and "enerateContent" not in self.path:
            return self.send_error(404)
        events = [json.dumps(event) for event in api(next_call(request), f"call_{uuid.uuid4().hex}")]
        is_streamed = request.get("stream") or ":stream" in self.path
        self.send_response_only(200)
        self.send_header("Content-Type", "text/event-stream" if is_streamed else "application/json")
        self.end_headers()
        lines = [f"data: {event}\n\n" for event in [*events, *(["[DONE]"] if api is chat_api else [])]]
        return self.wfile.write(("".join(lines) if is_streamed else events[0].replace('"delta"', '"message"')).encode())


assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == [], "not isolated"
with socket.socket() as handle:
    fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
address = f"http://127.0.0.1:{server.server_port}"
command = [word.replace("ADDRESS", address) for word in job["command"]]
environment = {name: value.replace("ADDRESS", address) for name, value in job["environment"].items()}
subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=280, check=True)
json.dump(heard, sys.stdout)
