"""The SDK's own client, without `await`."""

import json
import time
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from recall.hosts.launch import server_command


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def result(self, tool, arguments):
        return self.portal.call(self.client.call_tool, tool, arguments)

    def __call__(self, tool, fails=False, **arguments):
        result = self.result(tool, arguments)
        assert [json.loads(part.text) for part in result.content] == [result.structured_content]
        assert bool(result.is_error) == fails, result.structured_content
        return result.structured_content

    def error(self, tool, **arguments):
        return self(tool, fails=True, **arguments)["error"]

    def store(self, content, **fields):
        answer = self("memory_store", content=content, **fields)
        assert answer["id"], answer
        return answer["id"]

    def found(self, query, **filters):
        return [result["id"] for result in self("memory_search", query=query, **filters)["results"]]

    def wait_for_phase(self, phase):
        """Every report up to the first of that phase."""
        reports, deadline = [], time.monotonic() + 120
        while not reports or reports[-1]["phase"] != phase:
            assert time.monotonic() < deadline, reports[-1]
            reports.append(self("status")["backgroundTasks"]["embedding"])
            time.sleep(0.02)
        return reports


@contextmanager
def connected(server, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Agent(portal, client)


def process(world):
    command, *arguments = server_command()
    return StdioServerParameters(command=command, args=arguments, env=world.environment, cwd=world.project)
