import shutil

from recall.memory import open_memory
from recall.project.layout import Project
from tests.memory.helpers import bytes_under, found, saved
from tests.world import git, note_in, write

TRIGGERS = [{"pattern": "npm install", "on": "command"}]


def save_one(world, content, **fields):
    with open_memory(Project(str(world.project))) as memory:
        saved(memory, content, **fields)
        return found(memory, "use")


def store_checks(world):
    return [
        (check["status"], check["message"]) for check in world.cli_json("doctor")["checks"] if check["area"] == "store"
    ]


def test_a_local_store_takes_over_and_stays_out_of_git(world):
    save_one(world, "Use pnpm.", triggers=TRIGGERS)
    for _ in range(2):
        world.cli("init", "--local-store")
    assert sorted(save_one(world, "Use quokkas.")) == ["Use pnpm.", "Use quokkas."]
    assert b"quokkas" in bytes_under(world.project / ".recall")
    assert b"quokkas" not in bytes_under(world.home)
    assert "Use pnpm." in note_in(world.bash("npm install"))
    assert "memory" not in git(world.project, "status", "--porcelain", "--untracked-files=all")


def test_a_store_that_came_with_the_repository_is_never_used(world):
    save_one(world, "Use pnpm.", triggers=TRIGGERS, pinned=True, project="global")
    shutil.move(world.user_home, world.project / ".recall")
    world.config(f"local_stores: [{world.project}]")
    git(world.project, "add", "--force", ".recall")
    assert "pnpm" not in str([world.start(), world.bash("npm install")])
    assert "came with the repository" in world.cli("init", "--local-store", status=1)


def test_doctor_makes_no_store_and_reports_damage_without_moving_it(world):
    database = world.user_home / "memory.db"
    assert ("no memories yet" in store_checks(world)[0][1], database.exists()) == (True, False)
    save_one(world, "Use pnpm.")
    assert store_checks(world)[0][1].startswith("1 current")
    damaged = write(database, b"x" * 100 + database.read_bytes()[100:]).read_bytes()
    ((status, message),) = store_checks(world)
    assert (status, "is damaged" in message, database.read_bytes()) == ("problem", True, damaged)


def test_doctor_names_cards_left_under_an_earlier_remote(world):
    git(world.project, "remote", "add", "origin", "git@example.com:acme/shop.git")
    save_one(world, "Use pnpm.")
    git(world.project, "remote", "set-url", "origin", "git@example.com:bigger/shop.git")
    assert "put `project: example.com/acme/shop` in" in store_checks(world)[1][1]
    world.config("project: example.com/acme/shop")
    assert [message[:9] for _, message in store_checks(world)] == ["1 current"]
