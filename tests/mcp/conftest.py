import pytest

from recall.mcp.app import make_server
from recall.mcp.session import ServerSession
from tests.mcp.clients import connected


@pytest.fixture
def agent(world, monkeypatch):
    """The SDK's client on a server in this process, which loads no model."""
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(world.project))
    with connected(make_server(ServerSession())) as connection:
        yield connection
