"""The reader, the backtest and the outcomes, on transcripts that the real host wrote."""

from recall.hosts.transcripts.finding import project_transcripts
from recall.hosts.transcripts.reader import Reader
from recall.hosts.transcripts.steps import Call, Prompt
from recall.project.layout import Project
from tests.world import row, write


def bash(command):
    return ["Bash", {"command": command}]


def describe(step):
    if isinstance(step, Call):
        return f"{step.command or step.tool}: {step.outcome}" + " in a subagent" * bool(step.agent)
    return step.text if isinstance(step, Prompt) else "compaction"


def test_each_step_is_read_once(world, session):
    world.rules(row("touch", on="command", mode="pause"), row("echo", "Another.", "command"))
    folder = write(world.project / "web/a.txt", "").parent
    task = {"description": "Help", "prompt": "SUBTASK", "subagent_type": "general-purpose"}
    fetch = ["WebFetch", {"url": "http://localhost/", "prompt": "Not allowed, so never sent."}]
    turns = [bash("touch a")], [bash("echo a"), bash("exit 3")], [fetch], [["Agent", task]]
    session(*turns, prompt="First.", subagent=[[bash("echo b")]], cwd=folder)
    session(prompt="/compact", flags=["--continue"], cwd=folder)
    session([bash("echo c")], prompt="Second.", flags=["--continue"], cwd=folder)
    session([bash("echo d")], prompt="Third.", flags=["--continue", "--fork-session"], cwd=folder)
    steps = Reader().read(project_transcripts(Project(str(world.project))))
    assert list(map(describe, steps)) == [
        "First.", "touch a: paused", "echo a: succeeded", "exit 3: failed", "WebFetch: cancelled", "Agent: succeeded",
        "compaction", "Second.", "echo c: succeeded", "echo b: succeeded in a subagent", "Third.", "echo d: succeeded",
    ]  # fmt: skip
    echo = world.cli_json("backtest")["rules"][0]
    assert (echo["firings"], echo["sessions"]) == (4, 2)
    assert echo["notes"] == sum(entry["pattern"] == "echo" for entry in world.log())


def test_outcomes(world, session):
    world.rules(
        row("mkdir -m", "One.", "command", mode="pause", id="changed"),
        row("touch", "Two.", "command", mode="pause", id="sent_again"),
        row("echo", "Three.", "command", id="repeated"),
        row("printf", "Four.", "command", id="not_repeated"),
        row("cannot stat", "Five.", "error", id="gone"),
        row("failed to remove", "Six.", "error", id="persisted"),
    )
    commands = ["mkdir -m 777 d", "mkdir d", "cp a b", "touch a", "touch a", "cp a b", "echo 1", "echo 2"]
    session(*([bash(command)] for command in [*commands, "rmdir x", "rmdir x"]), [bash("printf 1"), bash("printf 2")])
    rules = world.cli_json("stats")["rules"]
    assert len(rules) == 6
    assert [rule["outcomes"] for rule in rules] == [{rule["id"]: 1} for rule in rules]
