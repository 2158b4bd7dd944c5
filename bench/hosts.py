"""Each host's hook beside Claude Code's, on the same shell calls. The shell that a host starts it with is left out."""

import random
import tempfile
from collections.abc import Iterator
from statistics import median
from uuid import uuid4

from bench.data import Call, recorded_calls
from bench.report import Figure
from bench.speed import FLOOR, RUNS, Project, on_one_core
from recall.hosts.launch import this_install
from recall.hosts.registry import DEFAULT
from recall.hosts.wiring import all_wirings


def figures() -> Iterator[Figure]:
    commands = [call["tool_input"] for call in recorded_calls() if call["tool_name"] == "Bash"]
    with tempfile.TemporaryDirectory() as folder:
        ratios = _ratios(Project(folder, 1000, 100).start_daemon(), random.Random(4).sample(commands, RUNS))
    for host, own in ratios.items():
        if host != DEFAULT:
            more = median(a - b for a, b in zip(own, ratios[DEFAULT], strict=True))
            yield Figure(f"{host}: floors more than Claude Code's hook", more, "", 0.15, detail=f"{median(own):.2f}x")


@on_one_core()
def _ratios(project: Project, commands: list[dict[str, str]]) -> dict[str, list[float]]:
    install = this_install()
    ratios: dict[str, list[float]] = {wiring.host.name: [] for wiring in all_wirings()}
    for arguments in commands:
        floor = project.run(FLOOR)[0]
        for wiring in all_wirings():
            name = wiring.host.name
            hook = [install.python, *install.arguments(wiring.hook_word("pre_tool_use", user=False))]
            ratios[name].append(project.run(hook, project.encode(_shell_call(name, arguments)))[0] / floor)
    return ratios


def _shell_call(host: str, arguments: dict[str, str]) -> Call:
    if host == "opencode":
        given = {"tool": "bash", "sessionID": uuid4().hex, "callID": uuid4().hex}
        return {"cwd": "/repo", "directory": "/repo", "input": given, "output": {"args": arguments}}
    return {"cwd": "/repo", "tool_name": "run_shell_command" if host == "gemini" else "Bash", "tool_input": arguments}
