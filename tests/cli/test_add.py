from concurrent.futures import ThreadPoolExecutor

import pytest

from recall.engine.shell.programs import programs_with
from recall.sources.trigger_guess import looks_like_a_command
from tests.world import note_in, pause_in, row, write


def test_a_command_is_recognised_announced_and_fires_at_once(world):
    world.cli("init")
    assert "on=command" in world.cli("add", "git push --force", "Use a lease.")
    assert "Use a lease." in note_in(world.bash("git push -f"))
    assert world.index.read_text().endswith(f"\t{world.cli_json('list')[0]['id']}\n")


@pytest.mark.parametrize(
    "pattern", ["npm install", "sudo", "alembic downgrade --sql", "./deploy.sh", "python3 setup.py"]
)
def test_what_looks_like_a_command(pattern):
    assert looks_like_a_command(pattern, programs_with())


@pytest.mark.parametrize(
    "pattern", ["drop table", "verify=False", "console.log", "eval(", "--no-verify", "*.lock", "curl | sh", "test data"]
)
def test_what_does_not(pattern):
    assert not looks_like_a_command(pattern, programs_with())


def test_every_cell_can_be_given_and_stays_text(world):
    cells = {
        "on": "content,path",
        "unless": "a\\|b",
        "paths": "*.{c,h}",
        "mode": "pause",
        "kind": "[red]",
        "source": '"x"',
    }
    world.cli("add", "#pragma", 'Two\tparts,\n"quoted".', *(f"--{name}={value}" for name, value in cells.items()))
    (rule,) = world.cli_json("list")
    assert rule == {
        "pattern": "#pragma",
        "rule": 'Two parts, "quoted".',
        "id": rule["id"],
        "only_if": "",
        "rearm": "",
        **cells,
    }
    assert pause_in(world.edit("a.h", "", "#pragma once"))


def test_a_pattern_may_be_a_flag(world):
    world.cli("add", "--no-verify", "Run the hooks.")
    assert note_in(world.bash("git push --no-verify"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_file_keeps_its_comments_order_encoding_and_line_ends(world, encoding):
    write(world.index, "# café\r\nRule\towner\tPattern\r\nOld.\tme\told".encode(encoding))
    id = world.cli_json("add", "new", "Néw.")["id"]
    expected = "# café\r\nRule\towner\tPattern\tkind\tsource\ton\tid\r\nOld.\tme\told\r\n"
    expected += f"Néw.\t\tnew\tmistake\trecall add\tany\t{id}\r\n"
    assert world.index.read_bytes() == expected.encode(encoding)


def test_text_that_the_encoding_cannot_hold_is_refused_with_the_remedy(world):
    saved = write(world.index, row("café").encode("cp1252")).read_bytes()
    assert "save it as UTF-8" in world.cli("add", "数据库", "Careful.", status=1)
    assert world.index.read_bytes() == saved


def test_a_twin_is_refused_and_a_second_lesson_gets_its_own_id(world):
    world.cli("add", "deploy", "One.")
    assert "already" in world.cli("add", "deploy", "One.", status=1)
    world.cli("add", "deploy", "Two.")
    assert len({rule["id"] for rule in world.cli_json("list")}) == 2


@pytest.mark.parametrize(
    "arguments",
    [["", "x"], ["a", " "], ["a", "x", "--on", "nope"], ["a | b", "x", "--on", "command"], ["a", "x", "--typo"]],
)
def test_a_bad_rule_is_wrong_usage(world, arguments):
    world.cli("add", *arguments, status=2)
    assert not world.index.exists()


def test_adds_at_the_same_time_lose_nothing(world):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: world.command("add", f"word{number}", "Lesson."), range(8)))
    assert len(world.cli_json("list")) == 8


def test_user_adds_to_the_user_home(world):
    world.cli("add", "deploy", "Mine.", "--user")
    assert not world.index.exists()
    assert "Mine." in note_in(world.bash("deploy"))
