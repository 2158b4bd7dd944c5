import pytest

from recall.homes import find_project
from tests.world import git, note_in, row, snapshot, write


@pytest.mark.parametrize("place", ["root", "subfolder", "worktree", "nested worktree"])
@pytest.mark.parametrize("launched_there", [True, False])
def test_the_same_lessons_from_anywhere_in_the_project(world, place, launched_there):
    world.rules(row("/db/*.sql", on="path"))
    write(world.project / "reports/mistakes.md", "## 2026-01-01\n### 10:00 — zebra quagga\n")
    worktrees = {"worktree": world.folder / "beside", "nested worktree": world.project / ".claude/worktrees/one"}
    top = world.add_worktree(worktrees[place]) if place in worktrees else world.project
    cwd = top / "web" if place == "subfolder" else top
    cwd.mkdir(exist_ok=True)
    options = {"CLAUDE_PROJECT_DIR": cwd} if launched_there else {}
    assert world.edit(top / "web/db/a.sql", "", "", cwd=str(cwd), options=options) == {}
    assert note_in(world.edit(top / "db/a.sql", "", "", cwd=str(cwd), options=options))
    assert note_in(world.bash("zebra quagga", cwd=str(cwd), options=options))
    assert len(world.log()) == 2


def test_a_project_reached_through_a_link(world):
    world.rules(row("/db/*.sql", on="path"))
    link = world.folder / "link"
    link.symlink_to(world.project)
    assert note_in(world.edit(link / "db/a.sql", "", ""))
    assert note_in(world.edit("db/a.sql", "", "", session_id="s2", options={"CLAUDE_PROJECT_DIR": link}))


def test_a_file_in_a_submodule_is_relative_to_the_project(world):
    world.rules(row("/vendor/lib/*.c", on="path"))
    git(world.project, "init", "-q", "--separate-git-dir", world.project / ".git/lib", "vendor/lib")
    assert note_in(world.edit("vendor/lib/a.c", "", ""))


def test_without_the_variable_the_payload_then_the_working_directory_decide(world):
    world.rules(row("deploy"))
    assert note_in(world.bash("deploy", options={"CLAUDE_PROJECT_DIR": None, "cwd": world.folder}))
    assert note_in(world.bash("deploy", session_id="s2", cwd=None, options={"CLAUDE_PROJECT_DIR": None}))


def test_rules_of_both_homes_apply(world):
    world.rules(row("one", "Ours."))
    world.user_rules(row("two", "Mine."))
    assert note_in(world.bash("one two")).count("\n- ") == 2


def test_hooks_create_nothing_in_a_project_with_no_home(world):
    world.user_rules(row("deploy"))
    before = snapshot(world.project)
    world.start()
    assert note_in(world.bash("deploy"))
    assert snapshot(world.project) == before
    assert (world.user_home / "state/recall-log.jsonl").exists()


def test_projects_that_share_the_users_state_keep_their_own_mistakes(world):
    write(world.project / "reports/mistakes.md", "## 2026-01-01\n### 10:00 — zebra quagga\n")
    world.start()
    assert world.bash("zebra quagga", options={"CLAUDE_PROJECT_DIR": world.home}) == {}
    assert note_in(world.bash("zebra quagga"))


@pytest.mark.parametrize("moved", [False, True])
def test_the_user_home_is_no_project_home(world, monkeypatch, moved):
    world.user_rules(row("deploy"))
    if moved:
        monkeypatch.setenv("RECALL_HOME", str(world.folder / "elsewhere"))
    (world.home / "notes").mkdir()
    project = find_project(str(world.home / "notes"))
    assert (project.root, project.home) == (str(world.home / "notes"), None)


def test_the_users_own_links_are_followed(world):
    write(world.folder / "dotfiles/rules.tsv", row("deploy"))
    (world.user_home / "index").mkdir(parents=True)
    (world.user_home / "index/mine.tsv").symlink_to(world.folder / "dotfiles/rules.tsv")
    assert note_in(world.bash("deploy"))


def test_edits_to_either_homes_index_fire_nothing(world, monkeypatch):
    world.rules(row("deploy"))
    elsewhere = world.folder / "elsewhere"
    assert world.edit(world.index, "", "deploy") == {}
    assert world.edit(elsewhere / "index/a.tsv", "", "deploy", options={"RECALL_HOME": elsewhere}) == {}
    assert note_in(world.edit("index/a.tsv", "", "deploy"))
