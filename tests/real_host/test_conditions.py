import pytest

from tests.real_host.test_sessions import bash
from tests.world import git, row, write

COMMIT = "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m"


@pytest.fixture(params=["script", "resident"])
def wired(request, world, session):
    if request.param == "resident":
        request.getfixturevalue("claude_mcp")
        world.cli("init", "--resident")
    return session


def commits(world):
    return git(world.project, "log", "--all", "--format=%s").split()


def test_a_commit_on_a_branch_runs_and_one_on_main_is_paused(world, wired):
    world.rules(row("git commit", "MARK", "command", mode="pause", only_if="branch main"))
    heard = wired([bash(f"git switch -qc topic; {COMMIT} one")], [bash("git switch -qc main")], [bash(f"{COMMIT} two")])
    assert (commits(world), ["MARK" in text for text in heard]) == (["one"], [False, False, False, True])


def test_an_untested_commit_is_paused_and_a_tested_one_runs(world, wired):
    write(world.project / "web/a.py", "a\n")
    world.rules(row("git commit", "MARK", "command", mode="pause", only_if="not ran sh -n since edited /web/*.py"))
    edit = bash("cd web && sed -i s/a/b/ a.py")
    heard = wired([edit], [bash(f"{COMMIT} untested")], [bash("sh -n a.py")], [bash(f"{COMMIT} tested")])
    assert commits(world) == ["tested"]
    assert "web/a.py was edited, and `sh -n` has not run since" in heard[2]


def test_a_turn_that_skipped_a_step_is_held_once(world, wired):
    world.rules(row("*", "MARK", "stop", only_if="not ran make since edited *.py"))
    heard = wired([["Write", {"file_path": str(world.project / "a.py"), "content": "x"}]])
    assert ["MARK" in text for text in heard] == [False, False, True]
    assert world.cli_json("backtest")["rules"][0]["firings"] == len(world.log()) == 1
