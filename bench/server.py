"""The MCP server: the resident hook's round trip, what it adds to a call in the real host, and the server's memory."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from bench.data import Call, as_payload, recorded_calls, with_text
from bench.precision import index_of, matching, rules_in
from bench.report import Figure
from bench.speed import Project
from bench.stores import made_up_notes, modes, scratch_memory
from recall.hosts.claude_code import resident
from recall.hosts.claude_code.wiring import hook_groups
from recall.hosts.launch import server_command, this_install
from recall.hosts.reach import matcher_admits
from recall.hosts.wiring import entry
from recall.memory.card import Card
from recall.memory.handle import Memory
from recall.model.tools import SERVER

RULES = CARDS = 10_000
RUNS = 1000
HOST_ROUNDS = 40
_LEFT_TO_EMBED = 1000
_CLONE = Path(__file__).resolve().parents[1]
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


class Client:
    """Bare lines of JSON, so that the time is the server's and the pipe's."""

    def __init__(self, environment: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(server_command(), stdin=pipe, stdout=pipe, env=environment)
        self.ask("initialize", _HELLO)

    def ask(self, method: str, params: object) -> tuple[float, Any]:
        assert self.process.stdin
        assert self.process.stdout
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
        start = time.perf_counter()
        self.process.stdin.write(line)
        self.process.stdin.flush()
        answer = self.process.stdout.readline()
        return time.perf_counter() - start, json.loads(answer)["result"]

    def tool(self, name: str, **arguments: object) -> Any:
        return self.ask("tools/call", {"name": name, "arguments": arguments})[1]["structuredContent"]

    def hook(self, payload: Call, script: str = "pre_tool_use") -> tuple[float, bool]:
        """The seconds, and whether a lesson came back."""
        arguments = {**payload, "script": script, "tool_input": json.dumps(payload["tool_input"])}
        seconds, result = self.ask("tools/call", {"name": resident.TOOL, "arguments": arguments})
        return seconds, "RECALL" in result["content"][0]["text"]

    def close(self) -> None:
        self.process.communicate()


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder, RULES)
        yield from _round_trips(project)
        yield from _in_the_real_host(project)
    if sys.platform == "linux" and "hybrid" in modes():
        with scratch_memory(with_model=True) as memory:
            yield from _with_the_model(memory)


def _round_trips(project: Project) -> Iterator[Figure]:
    chance, matcher = random.Random(5), hook_groups(this_install())["PreToolUse"]["matcher"]
    calls = [call for call in recorded_calls() if matcher_admits(matcher, call["tool_name"])]
    payloads = [as_payload(with_text(call, chance)) for call in chance.sample(calls, 4 * RUNS)]
    index = index_of(rules_in(project.text))
    kinds = {"recorded calls": payloads, "matches alone": [call for call in payloads if matching(index, call)]}
    with closing(Client(project.environment)) as client:
        project.build()
        client.hook(json.loads(project.encode(payloads[0])))  # It loads the index.
        for name, chosen in kinds.items():
            runs = [client.hook(json.loads(project.encode(payload))) for payload in chosen[:RUNS]]
            if [shown for _, shown in runs] != [bool(matching(index, payload)) for payload in chosen[:RUNS]]:
                raise RuntimeError("the resident hook and the matcher disagree")
            yield p95(f"resident hook, {RULES} rules: {name}, p95", [seconds for seconds, _ in runs])


def p95(name: str, times: list[float], at_most: float | None = None) -> Figure:
    detail = f"median {median(times) * 1e3:.2f} ms of {len(times)}"
    return Figure(name, quantiles(times, n=20)[-1] * 1e3, "ms", at_most, detail=detail)


def _in_the_real_host(project: Project) -> Iterator[Figure]:
    """One session reads files in turn. Its name gives each file no hook, the script or the resident hook."""
    if not (hosts := sorted(_CLONE.glob(".host/node_modules/@anthropic-ai/claude-code-linux-*/claude"), reverse=True)):
        print("Skipped: the real host; run `make host`.")
        return
    _wire_by_file_name(project)
    files = [project.root / f"{way}-{n}.txt" for n in range(HOST_ROUNDS) for way in ("bare", "script", "resident")]
    for file in files:
        file.write_text("text\n")
    gaps = _seconds_to_read(project, hosts[0], files)
    log = (project.root / ".recall/state/recall-log.jsonl").read_text()
    if [f"Saw {way}." in log for way in ("bare", "script", "resident")] != [False, True, True]:
        raise RuntimeError("the host did not run the hooks as they were wired")
    by_script, by_server = (median(b - a for a, b in zip(gaps[::3], gaps[way::3], strict=True)) for way in (1, 2))
    detail = f"{by_server * 1e3:.1f} ms over {by_script * 1e3:.1f} ms"
    yield Figure("real host: resident hook's time over the script's", by_server / by_script, "x", 1, detail=detail)


def _wire_by_file_name(project: Project) -> None:
    groups = {way: hook_groups(this_install(), server=name) for way, name in (("script", ""), ("resident", SERVER))}
    rows = (f"{way}-0.txt\tnote\tbench\tSaw {way}.\tread\n" for way in ("bare", *groups))
    (project.root / ".recall/index/ways.tsv").write_text("".join(rows))
    project.build()
    hooks = [group["PreToolUse"]["hooks"][0] | {"if": f"Read({way}-*)"} for way, group in groups.items()]
    (project.root / ".claude").mkdir()
    wired = {"SessionStart": [groups["script"]["SessionStart"]], "PreToolUse": [{"hooks": hooks}]}
    (project.root / ".claude/settings.json").write_text(json.dumps({"hooks": wired}))


def _seconds_to_read(project: Project, host: Path, files: list[Path]) -> list[float]:
    environment = project.environment | {"PATH": os.environ["PATH"], "ANTHROPIC_API_KEY": "made-up"}
    job = {
        "command": [str(host), "-p", "Go on.", "--permission-mode", "default", "--mcp-config", json.dumps(entry())],
        "environment": environment | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        "replies": {"": [[["Read", {"file_path": str(file)}]] for file in files]},
        "timed": True,
    }
    isolated = ["unshare", "--net", "--map-root-user", sys.executable, _CLONE / "tests/real_host/scripted_session.py"]
    done = subprocess.run(
        list(map(str, isolated)), input=json.dumps(job).encode(), cwd=project.root, capture_output=True
    )
    if done.returncode:
        raise RuntimeError(f"the real host did not run: {done.stderr.decode()[-500:]}")
    return list(json.loads(done.stdout))


def _with_the_model(memory: Memory) -> Iterator[Figure]:
    notes = made_up_notes(5)
    _fill(memory, [Card(text, project=memory.keys[0]) for text in islice(notes, CARDS)])
    call, times = {"tool_name": "Bash", "tool_input": {"command": "git status"}}, []
    with closing(Client(dict(os.environ))) as client:
        while (phase := client.tool("status")["backgroundTasks"]["embedding"]["phase"]) in ("loading", "re-indexing"):
            for _ in range(20):
                times.append(client.hook(call)[0])
                time.sleep(0.01)
        yield p95("resident hook while the model loads and embeds, p95", times)
        for note in islice(notes, 50):
            client.tool("memory_store", content=note)
            if client.tool("memory_search", query=note)["mode"] != "hybrid":
                raise RuntimeError(f"the server did not use the model, whose phase is {phase}")
        peak = Path(f"/proc/{client.process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        yield Figure(f"server with the model, {CARDS} cards: peak memory", int(peak) * 1024 / 1e6, "MB", at_most=250)


def _fill(memory: Memory, cards: list[Card]) -> None:
    """Most cards share one vector, which takes as much room as their own and no time to make."""
    from recall.memory.retrieval.vectors import packed

    model = memory.load_model(memory.config.model)
    vector = packed(model.embed([cards[0].content])[0])
    with memory.writing():
        for card in cards:
            memory.store.put(card)
        memory.store.put_vectors(model.name, [(card.id, card.content, vector) for card in cards[_LEFT_TO_EMBED:]])
