import pytest

from recall.memory import open_memory, save
from recall.memory.identity import normalised_remote, project_keys
from recall.project.homes import Project
from tests.memory.helpers import found, saved
from tests.world import git


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Acme/shop.git",
        "https://someone:word@example.com/acme/shop/",
        "ssh://git@example.com:2222/acme/shop.git",
    ],
)
def test_one_remote_has_one_key(url):
    assert normalised_remote(url) == "example.com/acme/shop"


def test_the_key_is_the_config_then_the_remote_then_the_git_folder(world):
    worktree = Project(str(world.add_worktree(world.folder / "tree")))
    assert project_keys(worktree)[0] == str(world.project / ".git")
    git(world.project, "remote", "add", "origin", "git@example.com:acme/shop.git")
    assert (project_keys(worktree)[0], project_keys(worktree, "ours")[0]) == ("example.com/acme/shop", "ours")
    assert project_keys(Project(str(world.home)))[0] == str(world.home)


def test_cards_are_still_found_after_a_remote_is_added(memory, world):
    saved(memory, "Deploys go through Buildkite.")
    git(world.project, "remote", "add", "origin", "git@example.com:acme/shop.git")
    with open_memory(memory.project) as later:
        assert found(later, "deploys") == ["Deploys go through Buildkite."]


def test_a_name_is_an_alias_or_a_label_and_is_refused_if_it_fits_two(memory):
    assert saved(memory, "One.", project="my projét").project == memory.keys[0]
    assert saved(memory, "Two.", project="example.com/acme/shop").project == "example.com/acme/shop"
    assert saved(memory, "Three.", project="shop").project == "example.com/acme/shop"
    assert saved(memory, "Four.", project="example.com/other/shop").project == "example.com/other/shop"
    assert "ambiguous" in save(memory, {"content": "Five.", "project": "shop"}).reason
    assert found(memory, "four") == []
    assert [found(memory, "four", memory.scope(name)) for name in ("other/shop", "all")] == [["Four."]] * 2
