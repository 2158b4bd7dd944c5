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

from recall import environment
from recall.events import respond
from recall.hook import HEARTBEAT, SILENCE_SECONDS, daemon_address
from recall.matching.index_file import describe
from recall.project import PACKAGE

IDLE_SECONDS = 600
STUCK_SECONDS = 120
_HEARTBEAT_SECONDS = SILENCE_SECONDS / 4
_CHECK_SECONDS = 1
# A call gives up the interpreter's lock at each file that it touches, and a busy thread then keeps it for this long.
SWITCH_SECONDS = 0.0001


def serve() -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    folder, name = daemon_address()
    Daemon(os.path.abspath(folder), name).serve_forever(_HEARTBEAT_SECONDS)


class Daemon(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, folder: str, name: str) -> None:
        self._path = os.path.join(folder, name)
        self._waiting: dict[socket.socket, float] = {}
        """The clients that have no reply yet, and since when."""
        self._waiting_lock = threading.Lock()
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
        connection: socket.socket = request
        with suppress(OSError, EOFError):  # The client has gone, or only looked whether we are here.
            with connection.makefile("rb") as stream:
                fields, variables, folder = marshal.loads(stream.read())
            connection.sendall(HEARTBEAT)
            with self._waiting_lock:
                self._last_call = self._waiting[connection] = time.monotonic()
            try:
                decoded = {os.fsdecode(name): os.fsdecode(value) for name, value in variables.items()}
                with environment.on_behalf_of(decoded, folder):
                    reply = respond(
                        fields["hook"], fields["payload"], fields["clone"], is_resident=True, wiring=fields["wiring"]
                    )
            finally:
                with self._waiting_lock:
                    del self._waiting[connection]
            connection.sendall(marshal.dumps(reply))

    def service_actions(self) -> None:
        now = time.monotonic()
        if now - self._last_heartbeat >= _HEARTBEAT_SECONDS:
            self._last_heartbeat = now
            with self._waiting_lock:
                for connection in self._waiting:
                    with suppress(OSError):
                        connection.send(HEARTBEAT, socket.MSG_DONTWAIT)
        if now - self._last_check >= _CHECK_SECONDS:
            self._last_check = now
            if self._should_leave(now):
                self._leave()

    def _should_leave(self, now: float) -> bool:
        with self._waiting_lock:
            is_stuck = now - min(self._waiting.values(), default=now) > STUCK_SECONDS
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
    return [describe(path) for path in paths if "__pycache__" not in path]
