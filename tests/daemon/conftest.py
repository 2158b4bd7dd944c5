import pytest

from tests.world import row


@pytest.fixture
def world(world):
    """Its hooks are the wired command, and it has one rule."""
    world.use_the_client()
    world.rules(row("deploy", "MARK", "command"))
    return world
