import pytest

from tests.world import note_in, row, write


@pytest.fixture(autouse=True)
def rules(world):
    world.rules(row("deploy", on="any,prompt,error"))


def is_silent(world, **options):
    replies = [
        world.bash("deploy", options=options),
        world.event("UserPromptSubmit", options, prompt="deploy"),
        world.event("PostToolUseFailure", options, tool_name="Bash", error="deploy"),
        world.start("resume", options=options),
        world.event("PreCompact", options),
    ]
    return not any(replies)


@pytest.mark.parametrize(
    "prefix", ["RECALL_OFF=1", "OPENCLAW_RECALL_OFF=1", "cd a && env RECALL_OFF='1'", "export RECALL_OFF=1;"]
)
def test_an_assignment_silences_that_call_alone(world, prefix):
    assert world.bash(f"{prefix} deploy") == {}
    assert (
        world.event("PostToolUseFailure", tool_name="Bash", tool_input={"command": f"{prefix} a"}, error="deploy") == {}
    )
    assert note_in(world.bash("deploy"))


def test_an_assignment_in_powershell(world):
    assert world.tool("PowerShell", {"command": "$env:RECALL_OFF = '1'; deploy"}) == {}


@pytest.mark.parametrize(
    "command", ["echo RECALL_OFF=1 deploy", "RECALL_OFF=0 deploy", "MY_RECALL_OFF=1 deploy", "deploy # RECALL_OFF=1"]
)
def test_a_mention_silences_nothing(world, command):
    assert note_in(world.bash(command))


@pytest.mark.parametrize("name", ["RECALL_OFF", "OPENCLAW_RECALL_OFF"])
def test_the_environment_means_no_work_at_all(world, name):
    assert is_silent(world, **{name: "1"})
    assert not world.state.exists()


@pytest.mark.parametrize(("in_user_home", "source"), [(False, "startup"), (True, "clear")])
def test_the_off_file_lasts_until_a_new_session(world, in_user_home, source):
    write((world.user_home / "state" if in_user_home else world.state) / ".recall-off", "")
    assert world.start("compact") == {}
    assert is_silent(world)
    world.start(source)
    assert note_in(world.bash("deploy"))


@pytest.mark.parametrize("flags", [[], ["--user"]])
def test_recall_off_lasts_until_recall_on(world, flags):
    world.cli("off", *flags)
    assert world.start() == {}
    assert is_silent(world)
    assert "recall is off" in world.cli("try", "deploy")
    world.cli("on")
    assert note_in(world.bash("deploy"))


@pytest.mark.parametrize("user", [False, True])
def test_enabled_false(world, user):
    assert note_in(world.bash("deploy", session_id="earlier"))
    world.config("enabled: false", user=user)
    assert is_silent(world)
    assert "enabled: false" in world.cli("on", status=1)
