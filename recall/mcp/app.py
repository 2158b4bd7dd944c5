"""The tools as an MCP server, and the one place where a tool's errors are caught."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator
from typing import Any, NoReturn, cast

import anyio
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from recall import __version__
from recall.events.respond import SWITCH_SECONDS, respond
from recall.hosts.claude_code import resident
from recall.mcp.session import ServerSession
from recall.mcp.tools.table import TOOLS
from recall.memory.store.base import StoreError
from recall.memory.write.forms import RejectionError
from recall.memory.write.saving import rejected
from recall.model.request import Request
from recall.model.tools import SERVER
from recall.problems import RecallError, did_you_mean
from recall.session import faults
from recall.text.json_data import JsonObject, from_json, json_in, well_formed_json
from recall.text.secrets import redact

INSTRUCTIONS = (
    "Memory that outlasts this session. When the user corrects you, states a preference or makes a decision, save it "
    "with memory_store, with a trigger if a command or file should bring it back. Search before you ask again. "
    "If no hook has given you pins or memories, call session_start. If a tool fails, carry on without it."
)


_GRACE_SECONDS = 2


def serve() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.setswitchinterval(SWITCH_SECONDS)
    try:
        asyncio.new_event_loop().run_until_complete(_serve_standard_streams())
    finally:
        os._exit(0)  # Without waiting for a thread that loads the model. An unfinished write is undone.


async def _serve_standard_streams() -> None:
    """The SDK drops what is under way when the input ends, and requests that are piped in end at once."""
    session, unanswered = ServerSession(), set[object]()
    server = make_server(session)
    to_server, from_client = anyio.create_memory_object_stream[SessionMessage | Exception]()
    to_client, from_server = anyio.create_memory_object_stream[SessionMessage]()

    async def pass_requests() -> None:
        with to_server:
            async for item in incoming:
                if isinstance(item, SessionMessage) and isinstance(item.message, types.JSONRPCRequest):
                    unanswered.add(item.message.id)
                await to_server.send(item)
            with anyio.move_on_after(_GRACE_SECONDS):
                while unanswered:
                    await anyio.sleep(0.01)

    async with (
        stdio_server(cast(Any, _input_lines())) as (incoming, outgoing),
        outgoing,
        anyio.create_task_group() as tasks,
    ):
        session.indexer.start()
        tasks.start_soon(pass_requests)
        tasks.start_soon(server.run, from_client, to_client, server.create_initialization_options())
        async for answer in from_server:
            await outgoing.send(answer)
            unanswered.discard(getattr(answer.message, "id", None))


async def _input_lines() -> AsyncIterator[str]:
    """The SDK refuses a whole request for half an emoji, which a host sends when it cuts a text."""
    async for line in anyio.wrap_file(sys.stdin.buffer):
        request = json_in(line) if b"\\ud" in line else None
        yield (well_formed_json(request) if request else line).decode(errors="replace")


def make_server(session: ServerSession) -> Server[Any]:
    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool.listing()) for tool in TOOLS.values()])

    async def call_tool(_context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name == resident.TOOL:  # On this thread, so that it never queues behind a memory tool.
            return types.CallToolResult(
                content=[types.TextContent(type="text", text=answer_hook(params.arguments or {}))]
            )
        if params.name not in TOOLS:  # An error of the protocol, and not of a tool.
            raise MCPError(types.INVALID_PARAMS, _no_such_tool(params.name))
        answer, failed = await asyncio.to_thread(call, session, params.name, params.arguments or {})
        text = well_formed_json(answer).decode()
        content = types.TextContent(type="text", text=text)
        return types.CallToolResult(content=[content], structured_content=from_json(text), is_error=failed)

    return Server(
        SERVER, version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


_LONGEST_MESSAGE = 1000
_CARRY_ON = "Memory is unavailable for now. Carry on without it, and tell the user; `recall doctor` says more."


def answer_hook(arguments: JsonObject) -> str:
    """The resident hook: a tool that is in no list, and that the host calls in place of starting a script."""
    if (script := arguments.get("script")) not in resident.SCRIPTS:
        return "{}"
    return respond(Request(str(script), resident.payload_from(arguments), wiring="resident"))


def call(session: ServerSession, name: str, arguments: JsonObject) -> tuple[JsonObject, bool]:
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
