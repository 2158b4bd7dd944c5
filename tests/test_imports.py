"""The client's cost is the modules that it loads. `make lint` holds the layers of all the rest."""

from recall.hosts.launch import this_install
from tests.world import row


def test_a_call_through_the_daemon_loads_the_client_and_no_more(world):
    world.rules(row("deploy", "MARK"))
    assert world.start_daemon()
    install, call = this_install(), world.payload("PreToolUse", tool_name="Bash", tool_input={"command": "deploy"})
    hook, idle = (
        world.run([install.python, "-X", "importtime", *arguments], call)
        for arguments in (install.arguments("pre_tool_use"), ["-I", "-S", "-c", "pass"])
    )
    loaded, usual = ({line.split()[-1] for line in done.stderr.decode().splitlines()} for done in (hook, idle))
    assert b"MARK" in hook.stdout
    assert loaded - usual == {"recall", "recall.hook", "_socket"}
