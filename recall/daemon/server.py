"""The daemon: a process that stays warm and calls `respond` for each client. It may be killed at any moment."""

import marshal
import os
import socket
import socketserver
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn

from recall import active_rules, environment
from recall.events.respond import SWITCH_SECONDS, DeclinedError, respond
from recall.hook import HEARTBEAT, REPLY_MARK, SILENCE_SECONDS, daemon_address
from recall.model.request import Request
from recall.project.layout import PACKAGE
from recall.project.stamps import stamp_of

IDLE_SECONDS = 600
STUCK_SECONDS = 120
_HEARTBEAT_SECONDS = SILENCE_SECONDS / 4
_CHECK_SECONDS = 1


def serve() -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    active_rules.builds_apart = True
    folder, name = daemon_address()
    Daemon(os.path.abspath(folder), name).serve_forever(_HEARTBEAT_SECONDS)


class Client:
    """One hook that waits for its reply."""

    def __init__(self, connection: socket.socket) -> None:
        self.since = time.monotonic()
        self._connection, self._sending = connection, threading.Lock()

    def send(self, data: bytes) -> None:
        try:
            with self._sending:
                self._connection.sendall(data)
        except OSError as error:
            raise DeclinedError from error  # It has given up, and answers the event itself.

    def reassure(self) -> None:
        """Tells the client that the daemon is alive, unless that would mean waiting or cutting into a message."""
        if self._sending.acquire(blocking=False):
            with suppress(OSError):
                self._connection.send(HEARTBEAT, socket.MSG_DONTWAIT)
            self._sending.release()


class Daemon(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, folder: str, name: str) -> None:
        self._path = os.path.join(folder, name)
        self._waiting: set[Client] = set()
        self._last_call = self._last_heartbeat = self._last_check = time.monotonic()
        self._code = _state_of_code()
        os.chdir(folder)
        draft = f"daemon-{os.urandom(4).hex()}.tmp"
        super().__init__(draft, socketserver.BaseRequestHandler, bind_and_activate=False)
        self.server_bind()
        os.chmod(draft, 0o600)
        self.server_activate()
        self._inode = os.lstat(draft).st_ino
        os.replace(draft, name)  # A stale socket goes, and a daemon that still had this one leaves.
        os.chdir("/")

    def finish_request(self, request: Any, client_address: object) -> None:
        client = Client(request)
        with suppress(OSError, EOFError, DeclinedError):  # A client may also just look whether we are here.
            with request.makefile("rb") as stream:
                fields, variables, folder = marshal.loads(stream.read())
            client.send(HEARTBEAT)
            self._waiting.add(client)
            try:
                decoded = {os.fsdecode(name): os.fsdecode(value) for name, value in variables.items()}
                with environment.on_behalf_of(decoded, folder):
                    reply = respond(Request(**fields), announce=client.send)
            finally:
                self._waiting.remove(client)
            self._last_call = time.monotonic()
            client.send(REPLY_MARK + reply.encode(errors="replace") + REPLY_MARK)

    def service_actions(self) -> None:
        now = time.monotonic()
        if now - self._last_heartbeat >= _HEARTBEAT_SECONDS:
            self._last_heartbeat = now
            for client in self._waiting.copy():
                client.reassure()
        if now - self._last_check >= _CHECK_SECONDS:
            self._last_check = now
            if self._should_leave(now):
                self._leave()

    def _should_leave(self, now: float) -> bool:
        is_stuck = any(now - client.since > STUCK_SECONDS for client in self._waiting.copy())
        is_idle = now - self._last_call > IDLE_SECONDS
        return is_stuck or is_idle or not self._has_its_socket() or _state_of_code() != self._code

    def _has_its_socket(self) -> bool:
        """Not once the home is removed, or another daemon has taken its place."""
        with suppress(OSError):
            return os.lstat(self._path).st_ino == self._inode
        return False

    def _leave(self) -> NoReturn:
        with suppress(OSError):
            if self._has_its_socket():
                os.unlink(self._path)
        os._exit(0)  # A client that is still waiting answers its event itself.


def _state_of_code() -> list[str]:
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(PACKAGE) for name in names)
    return [stamp_of(path) for path in paths if "__pycache__" not in path]
