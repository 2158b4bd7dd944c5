"""The tools as an MCP server, and the one place where a tool's errors are caught."""

import asyncio
import json
import signal
import sys
from collections.abc import AsyncIterator
from threading import Thread
from typing import Any, cast

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from recall import __version__
from recall.hosts.base import SERVER
from recall.memory.card import Json
from recall.memory.store.base import StoreError
from recall.memory.write.fields import RejectionError
from recall.memory.write.saving import rejected
from recall.problems import RecallError, did_you_mean
from recall.server import resident
from recall.server.session import Session
from recall.server.tools import TOOLS
from recall.server.wire import Wire
from recall.session import faults
from recall.text.secrets import redact

INSTRUCTIONS = (
    "Memory that outlasts this session. When the user corrects you, states a preference or makes a decision, save it "
    "with memory_store, with a trigger if a command or file should bring it back. Search before you ask again. "
    "If no hook has given you pins or memories, call session_start. If a tool fails, carry on without it."
)
# A hook call gives up the interpreter's lock at each file that it touches, and a busy tool keeps it for this long.
_SWITCH_SECONDS = 0.00005


def serve(wire: Wire) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.setswitchinterval(_SWITCH_SECONDS)
    session = Session()
    session.indexer.start()
    asyncio.run(_run(make_server(session), wire))


def make_server(session: Session) -> Server[Any]:
    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool.listing()) for tool in TOOLS.values()])

    async def call_tool(_context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in TOOLS:  # An error of the protocol, and not of a tool.
            raise MCPError(types.INVALID_PARAMS, _no_such_tool(params.name))
        answer, failed = await asyncio.to_thread(call, session, params.name, params.arguments or {})
        # A file's name may hold a lone surrogate, which the SDK cannot send.
        text = json.dumps(answer, ensure_ascii=False, separators=(",", ":")).encode(errors="replace").decode()
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], structured_content=json.loads(text), is_error=failed)

    return Server(
        SERVER, version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


async def _run(server: Server[Any], wire: Wire) -> None:
    file = cast(Any, _WireAsFile(wire))
    async with stdio_server(file, file) as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


class _WireAsFile:
    """What the SDK's transport needs of its two files."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire

    async def __aiter__(self) -> AsyncIterator[str]:
        loop, lines = asyncio.get_running_loop(), asyncio.Queue[str]()
        handlers = (resident.answer, lambda line: loop.call_soon_threadsafe(lines.put_nowait, line))
        Thread(target=self._wire.listen, args=handlers, daemon=True).start()
        while True:
            yield await lines.get()

    async def write(self, message: str) -> None:
        self._wire.answer(message)

    async def flush(self) -> None:
        """Nothing is left to do, as `write` flushes each message."""


_LONGEST_MESSAGE = 1000
_CARRY_ON = "Memory is unavailable for now. Carry on without it, and tell the user; `recall doctor` says more."


def call(session: Session, name: str, arguments: Json) -> tuple[Json, bool]:
    """The answer, and whether it is a failure."""
    try:
        if name not in TOOLS:
            raise RecallError(_no_such_tool(name))
        return TOOLS[name].run(session, arguments), False
    except RejectionError as error:
        return {"error": error.reason, **rejected(error).to_json()}, True
    except (StoreError, OSError) as error:
        return {"error": _message(error), "next_action": _CARRY_ON}, True
    except RecallError as error:
        return {"error": _message(error)}, True
    except Exception as error:
        faults.record(session.project().state, name, error)
        return {"error": faults.describe(error), "next_action": _CARRY_ON}, True
    finally:
        session.indexer.wake()


def _no_such_tool(name: str) -> str:
    return f"there is no such tool; {did_you_mean(name, list(TOOLS))}"


def _message(error: Exception) -> str:
    """It may quote an argument."""
    return redact(str(error))[:_LONGEST_MESSAGE]
