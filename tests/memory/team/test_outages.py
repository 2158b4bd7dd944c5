import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from recall.memory import search
from recall.memory.store import postgres_connection
from recall.memory.store.base import StoreError
from tests.memory.helpers import found, saved
from tests.memory.team.helpers import INSTALL, contents, install_note, memory_of
from tests.postgres_server import PASSWORD, running, sql
from tests.world import wait_until

pytestmark = pytest.mark.postgres_only
WRITER = """
import sys, time
from recall.homes import find_project
from recall.memory import open_memory, save
from recall.memory.store.base import StoreError

number, last = 0, float("inf")
with open_memory(find_project()) as memory:
    while number < last:
        content = f"Shelf {sys.argv[1]} holds crate {number}."
        try:
            print(save(memory, {"content": content}).card.id, content, flush=True)
            number += 1
        except StoreError:
            print("refused", flush=True)
            last = number + 3
            time.sleep(0.2)
"""


def test_reads_come_from_the_copy_and_writes_are_refused_until_it_is_back(mine, teammate, world, postgres):
    card = saved(mine, "Use pnpm here.", triggers=INSTALL)
    with memory_of(teammate):
        pass
    with postgres.down():
        answer = search(mine, "pnpm")
        assert [hit.card for hit in answer.hits] == [card]
        assert "comes from the local copy, made at" in answer.hints[-1]
        with pytest.raises(StoreError, match=r"cannot be reached \(Connection refused\), so nothing was written"):
            saved(mine, "Alpha is first.")
        assert "pnpm" in install_note(teammate, "a")
        shown = [teammate.cli("memory", "list"), teammate.cli("store", "status", status=1)]
        shown.append(teammate.cli("save-insight", "decisions", "Alpha is first.", status=1))
        assert [text for text in shown if "cannot be reached" not in text or PASSWORD in text] == []
        assert "pnpm" in shown[0]
    saved(mine, "Beta comes after.")
    assert (contents(mine.store), mine.store.notice) == (["Beta comes after.", "Use pnpm here."], "")


def test_a_restart_between_two_writes_goes_unnoticed(mine, postgres):
    saved(mine, "Alpha is first.")
    with postgres.down():
        pass
    with mine.writing():
        saved(mine, "Beta comes after.")
    assert len(contents(mine.store)) == 2


def break_connections(url):
    others = "datname = current_database() AND pid <> pg_backend_pid()"
    sql(url, f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE {others}")


@pytest.mark.parametrize(("more", "message"), [(["Beta comes after."], "nothing was written"), ([], "did not confirm")])
def test_a_change_is_never_finished_on_another_connection(mine, store_url, more, message):
    with pytest.raises(StoreError, match=message), mine.writing():  # noqa: PT012
        saved(mine, "Alpha is first.")
        break_connections(store_url)
        for content in more:
            saved(mine, content)
    assert contents(mine.store) == contents(mine.store.copy) == []


def test_a_change_of_which_a_part_failed_is_not_acknowledged(mine):
    with pytest.raises(StoreError, match="refused a part"), mine.writing():  # noqa: PT012
        saved(mine, "Alpha is first.")
        with pytest.raises(StoreError):
            mine.store.run("SELECT 1 / 0")
    assert contents(mine.store) == []


def test_a_busy_server_refuses_a_write_and_still_answers(mine, teammate):
    with mine.writing(), memory_of(teammate, wait=0.05) as theirs:
        with pytest.raises(StoreError, match="locked by another writer"):
            saved(theirs, "Alpha is first.")
        assert (found(theirs, "alpha"), theirs.store.notice) == ([], "")


@pytest.mark.skipif(sys.platform == "win32", reason="it stops a process by a signal")
def test_a_frozen_connection_is_given_up(store_url):
    link = postgres_connection.Connection(store_url, "member")
    process = link.run("SELECT pg_backend_pid()")[0][0]
    os.kill(process, signal.SIGSTOP)
    try:
        with pytest.raises(postgres_connection.ServerDownError, match="stopped answering"):
            link.run("SELECT 1", patience=0.1)
    finally:
        os.kill(process, signal.SIGCONT)


def test_a_timeout_is_sat_through_once_and_no_copy_is_no_answer(world):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        with memory_of(world, f"postgresql://127.0.0.1:{silent.getsockname()[1]}/db") as memory:
            for _ in range(3):
                with pytest.raises(StoreError, match=r"timeout.*no copy of it yet"):
                    search(memory, "anything")
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()


def test_eight_writers_lose_nothing_when_the_server_crashes(world):
    """Each repeats a save that is refused, and ends three saves after the server is back."""
    logs = [world.folder / f"writer{number}.log" for number in range(8)]
    with running(durable=True) as server, server.database() as url, ExitStack() as stack:
        sql(url, "ALTER DATABASE test0 SET synchronous_commit = off")  # We must not rely on the server's setting.
        environment, writers = world.environment | {"RECALL_STORE_URL": url}, []
        for log in logs:
            command, output = [sys.executable, "-c", WRITER, log.stem], stack.enter_context(log.open("w"))
            writers.append(stack.enter_context(subprocess.Popen(command, stdout=output, env=environment)))
            stack.callback(writers[-1].kill)
        wait_until(lambda: all(log.read_text().count("crate") >= 3 for log in logs))
        assert not any("refused" in log.read_text() for log in logs)
        with server.down("immediate"):
            wait_until(lambda: all("refused" in log.read_text() for log in logs))
        assert [writer.wait(300) for writer in writers] == [0] * 8
        stored = [line for (line,) in sql(url, "SELECT id || ' ' || content FROM recall.all_cards")]
    acknowledged = [line for log in logs for line in log.read_text().splitlines() if line != "refused"]
    assert sorted(stored) == sorted(acknowledged)
