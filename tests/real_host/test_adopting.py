"""A statement of CLAUDE.md becomes a rule through the commands that the skill names."""

import json
import os
import re
import sys

import pytest

from tests.world import git, write

pytestmark = pytest.mark.slow
LESSON = "Run `make check` before committing."
CHECKED = [{"path": "app.py"}, "make check", "git commit -m x"]


def bash(command):
    return [["Bash", {"command": command}]]


def proposing(statement, **cells):
    rows = [{"pattern": "git commit", "on": "command", **cells}]
    fires = [[{"path": "app.py"}, "git commit -m x"]]
    draft = {"statement": statement, "rule": LESSON, "rows": rows, "fires": fires, "silent": [CHECKED]}
    write_draft = f"printf %s '{json.dumps(draft)}'"
    return bash(f"{write_draft} | recall propose - --json")


def test_a_statement_is_adopted_in_one_session_and_fires_in_the_next(world, session, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    write(world.project / "CLAUDE.md", "# Shop\n\n- Run the checks before committing.\n")
    write(world.project / "Makefile", "check:\n\t@true\n")
    # The script cannot read an answer, so it is given the statement's id, and asks `review` for the draft's.
    (statement,) = world.cli_json("adopt")["statements"]
    _, skill, guide, statements, refused, proposed, accepted, checked = session(
        [["Skill", {"skill": "recall-adopt"}]],
        bash("recall adopt --guide"),
        bash("recall adopt --state open --json"),
        proposing(statement["id"]),
        proposing(statement["id"], only_if="not ran make check since edited *.py"),
        bash("recall review accept $(recall review --list | tail -n 1 | cut -f 1)"),
        bash("recall lint && recall eval"),
    )
    assert ("recall propose - --json" in skill, "only_if" in guide, statement["id"] in statements) == (True,) * 3
    assert re.search(r'"result": "refused".*"reason": "silent\[0\]: .* fired', refused)
    assert ('"result": "proposed"' in proposed, "Accepted" in accepted) == (True, True)
    assert "2 of 2 calls passed" in checked

    edit = [["Write", {"file_path": str(world.project / "app.py"), "content": "x = 1\n"}]]
    assert LESSON not in "".join(session(edit, bash("make check"), bash("git commit -m one")))
    (world.project / "app.py").unlink()
    assert LESSON in session(edit, bash("git commit -m two"))[-1]


def test_the_host_keeps_the_memory_of_a_bare_repositorys_worktree_where_recall_looks(world, session):
    git(world.project, "commit", "-q", "--allow-empty", "-m", "start")
    git(world.folder, "clone", "-q", "--bare", world.project, bare := world.folder / "bare.git")
    git(bare, "worktree", "add", "-q", "--detach", tree := world.folder / "tree")
    session(cwd=tree)
    (folder,) = (world.home / ".claude/projects").glob("*/memory")
    write(folder / "pool.md", "Never call `reap_idle()`.\n")
    assert [rule["pattern"] for rule in world.cli_json("--root", tree, "list")] == ["reap_idle"]
