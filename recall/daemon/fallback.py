"""What the client does when no daemon has answered."""

from typing import Any

from recall.events.respond import respond
from recall.hook import STARTS_DAEMON, is_daemon_allowed, print_reply, script_of
from recall.model.request import Request


def answer_without_daemon(fields: dict[str, Any]) -> None:
    request = Request(**fields)
    print_reply(respond(request).encode(errors="replace"))
    if script_of(request.hook) in STARTS_DAEMON and is_daemon_allowed():
        from recall.daemon.control import start_for  # It loads `subprocess`, which a tool call never needs.

        start_for(request)
