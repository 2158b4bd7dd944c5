"""Runs the dashboard on loopback."""

import errno
import math
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from threading import Thread

import uvicorn

from recall.measuring.outcomes.settling import settle
from recall.problems import RecallError
from recall.project.layout import Project
from recall.ui.app import make_app
from recall.ui.rendering import TEMPLATES


def serve(find_project: Callable[[], Project], port: int, announce: Callable[[str], None]) -> None:
    """Serves the dashboard.

    It runs until it is interrupted. `announce` gets the URL, once that can be opened. Port 0 is any free one.
    """
    with _listen(port) as listener:
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        # No access log, which would hold the token.
        config = uvicorn.Config(make_app(find_project, port, token), log_level="warning", access_log=False, ws="none")
        Thread(target=_warm_up, args=[find_project()], daemon=True).start()
        announce(f"http://127.0.0.1:{port}/?token={token}")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = "is already in use, perhaps by another `recall ui`" if error.errno == errno.EADDRINUSE else "is refused"
        raise RecallError(f"port {port} {cause}; choose another with --port, or any free one with --port 0") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up(project: Project) -> None:
    for name in TEMPLATES.list_templates():
        TEMPLATES.get_template(name)
    with suppress(OSError, RecallError):  # The page that needs it will say what is wrong.
        settle(project, seconds=math.inf)
