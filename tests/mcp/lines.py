"""A client that speaks bare lines of JSON, for what the SDK's would hide."""

import json
import subprocess
from itertools import count

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


class Lines:
    def __init__(self, command, environment, cwd):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, cwd=cwd)
        self._ids = count(1)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.__exit__(*exception)

    def write(self, data):
        self.process.stdin.write(data + b"\n")
        self.process.stdin.flush()

    def send(self, method, **params):
        id = next(self._ids)
        self.write(json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).encode())
        return id

    def read(self):
        message = json.loads(self.process.stdout.readline())
        assert message["jsonrpc"] == "2.0"
        return message

    def ask(self, method, **params):
        id, answer = self.send(method, **params), self.read()
        assert answer["id"] == id
        return answer["result"]

    def greet(self):
        self.ask("initialize", **HELLO)
        self.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}')
        return self
