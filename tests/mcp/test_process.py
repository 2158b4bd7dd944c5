"""`recall mcp` as a process."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import ExitStack, closing

import pytest

from recall.hosts.claude_code.resident import TOOL
from recall.hosts.launch import server_command
from recall.memory.card import Card
from recall.memory.embedding.model_files import cached_repository
from tests.mcp.clients import connected, process
from tests.mcp.lines import HELLO, Lines
from tests.models import DEFAULT_MODEL
from tests.world import row, wait_until, write

DEPLOY = {"script": "pre_tool_use", "tool_name": "Bash", "tool_input": '{"command": "deploy"}'}


def started(world):
    return Lines(server_command(), world.environment, world.project)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_sdks_client_in_each_era_of_the_protocol(world, mode):
    world.rules(row("deploy", "MARK"))
    write(world.project / "json.py", "open('ran', 'w')")
    with connected(process(world), mode=mode) as agent:
        assert agent.found("déploiement") == []
        card = agent.store("Le déploiement se fait le mardi 🎉")
        assert agent.found("déploiement") == [card]
        assert "MARK" in agent.result(TOOL, DEPLOY).content[0].text
        assert "recall model fetch" in agent.wait_for_phase("missing")[-1]["hint"]
    assert not (world.project / "ran").exists()


def test_piped_requests_are_answered_whatever_lies_between_them_or_prints(world):
    noisy = "import os; print('noise', flush=True); os.write(1, b'noise')"
    library = write(world.folder / "noisy.py", noisy)
    boot = (
        "import sys; from recall.cli import main\n"
        "def load(event, arguments):\n"
        "    if event == 'sqlite3.connect':\n"
        f"        exec(open({str(library)!r}).read())\n"
        "sys.addaudithook(load); main()"
    )
    store = {"name": "memory_store", "arguments": {"content": "Piped facts are kept."}}
    lines = [
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}).encode(),
        b'{"jsonrpc": "2.0", "method": "notifications/initialized"}',
        *(b"", b"\xff\xfe", b"{oops", b"[1]", b'{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": 3}'),
        json.dumps({"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": store}).encode(),
    ]
    command = [sys.executable, "-c", boot, "--root", world.project, "mcp"]
    done = world.run(command, b"\n".join(lines), cwd=world.home, CLAUDE_PROJECT_DIR=None)
    answers = {answer["id"]: answer for answer in map(json.loads, done.stdout.splitlines())}
    assert (done.returncode, list(answers), b"noise" in done.stderr) == (0, [1, 2, 3], True)
    assert "error" in answers[2]
    assert answers[3]["result"]["structuredContent"]["result"] == "saved"
    with connected(process(world)) as agent:
        assert agent.found("piped")


@pytest.mark.sqlite_only
def test_clients_that_end_at_any_stage_leave_no_process(world, memory):
    save = {"name": "memory_store", "arguments": {"content": "This waits for the lock."}}
    with ExitStack() as stack, memory.store.transaction():
        command = server_command()
        servers = [stack.enter_context(Lines(command, world.environment, world.project)) for _ in range(4)]
        for server in servers[:3]:
            server.send("initialize", **HELLO)
        for server in servers[:2]:
            server.read()
        for server in servers[:1]:
            server.send("tools/call", **save)
        for server in servers:
            server.process.stdout.close()
            server.process.stdin.close()
        assert [server.process.wait(120) for server in servers] == [0] * 4


def test_a_hook_call_overtakes_any_number_of_tools_that_wait_for_the_store(world, memory):
    world.rules(row("deploy", "MARK"))
    with started(world) as server, closing(sqlite3.connect(world.user_home / "memory.db")) as other:
        server.greet()
        other.execute("BEGIN IMMEDIATE")
        saves = [server.send("tools/call", name="memory_store", arguments={"content": "A fact."}) for _ in range(50)]
        assert "MARK" in server.ask("tools/call", name=TOOL, arguments=DEPLOY)["content"][0]["text"]
        other.rollback()
        assert not any(server.read()["result"].get("isError") for _ in saves)


def test_cards_are_embedded_in_the_background_while_search_carries_on(world, with_model, memory):
    with memory.writing():
        memory.store.put(wanted := Card("The cat sleeps on the sofa.", project=memory.keys[0]))
        for number in range(600):
            memory.store.put(Card(f"Invoice {number} was paid by bank transfer.", project=memory.keys[0]))
    with connected(process(world)) as agent:
        progress = agent.wait_for_phase("re-indexing")[-1]["progress"]
        assert progress["done"] < progress["total"] == 601
        early = agent("memory_search", query="sofa")
        assert (early["mode"], early["results"][0]["id"]) == ("keyword", wanted.id)
        agent.wait_for_phase("ready")
        assert agent.found("kitten napping", limit=1) == [wanted.id]
        new = agent("memory_supersede", old_id=wanted.id, new_content="The dog barks in the yard.")["id"]
        assert agent.found("noisy puppy", limit=1) == [new]


def test_each_phase_of_a_model_that_arrives_late(world, with_model):
    source = cached_repository(DEFAULT_MODEL)
    world.environment["HF_HOME"] = str(world.folder / "hub")
    copy = world.folder / "hub/hub" / os.path.basename(source)
    with connected(process(world)) as agent:
        agent.wait_for_phase("missing")
        write(copy / "blobs/weights.incomplete", "")
        agent.wait_for_phase("downloading")
        shutil.copytree(source, copy, dirs_exist_ok=True)
        agent.wait_for_phase("ready")
        write(next(copy.glob("snapshots/*/tokenizer.json")), "{")
        assert "recall model fetch" in agent.wait_for_phase("corrupted")[-1]["hint"]
        assert agent("memory_search", query="anything")["mode"] == "keyword"


def test_damage_that_the_background_finds_first_is_told_to_the_next_call(world, with_model):
    store = write(world.user_home / "memory.db", b"junk" * 2000)
    with started(world) as server:
        server.greet()
        wait_until(lambda: list(store.parent.glob("memory.db.damaged-*")), seconds=60)
        search = {"name": "memory_search", "arguments": {"query": "a"}}
        assert "was damaged" in wait_until(lambda: server.ask("tools/call", **search)["structuredContent"].get("error"))
