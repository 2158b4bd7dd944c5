"""The `memory` fixture, which runs a test once on each back end, and the servers behind it."""

from contextlib import ExitStack

import pytest

from recall.memory import open_memory
from recall.project.layout import Project
from tests.postgres_server import running

_BACK_ENDS = {"sqlite_only": ["sqlite"], "postgres_only": ["postgres"]}


def pytest_configure(config):
    for marker, back_ends in _BACK_ENDS.items():
        config.addinivalue_line("markers", f"{marker}: the `memory` fixture is on {', '.join(back_ends)}")


def pytest_generate_tests(metafunc):
    if "back_end" in metafunc.fixturenames:
        marked = (_BACK_ENDS[marker.name] for marker in metafunc.definition.iter_markers() if marker.name in _BACK_ENDS)
        metafunc.parametrize("back_end", next(marked, ["sqlite", "postgres"]))


@pytest.fixture(scope="session")
def postgres():
    with running() as server:
        yield server


@pytest.fixture(scope="session")
def pgvector():
    with running(pgvector=True) as server:
        yield server


@pytest.fixture
def store_url(back_end, world, request, monkeypatch):
    """A new database, chosen for this process and for those that `world` starts. It is "" for SQLite."""
    with ExitStack() as stack:
        url = "" if back_end == "sqlite" else stack.enter_context(request.getfixturevalue(back_end).database())
        if url:
            monkeypatch.setenv("RECALL_STORE_URL", url)
            world.environment["RECALL_STORE_URL"] = url
        yield url


@pytest.fixture
def memory(world, store_url):
    with open_memory(Project(str(world.project))) as opened:
        yield opened
