from concurrent.futures import ThreadPoolExecutor

import pytest

from recall.project.layout import Project
from recall.rules.editing import add_rule
from tests.world import note_in, row, write

TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize("encoding", ["cp932", "cp1252", "utf-16", "utf-8-sig"])
def test_a_write_keeps_the_other_rows_bytes(world, encoding):
    lesson = "本番データベースを削除しないこと" if encoding == "cp932" else "Don’t drop the café’s data."
    before = write(world.index, f"{row('dropdb', lesson)}\r\n{row('second')}\n".encode(encoding)).read_bytes()
    world.cli("add", "third-one", "Text.")
    assert world.index.read_bytes().startswith(before)
    assert [rule["rule"] for rule in world.cli_json("list")] == [lesson, "The lesson.", "Text."]


def test_a_secret_is_refused_and_one_typed_by_hand_is_named_and_not_quoted(world):
    assert TOKEN not in world.cli("add", "deploy-it", f"Use the token {TOKEN}", status=2)
    world.rules(row("deploy-it", f"Use the token {TOKEN}", id="one"))
    world.cli("edit", "one", "--unless", TOKEN + "x", status=2)
    assert ": secret: it holds what looks like a GitHub token" in (report := world.cli("lint", status=1))
    assert TOKEN not in report


def test_a_cell_stays_text_in_a_spreadsheet(world):
    added = world.cli_json("add", "--no-verify", "=HYPERLINK(1)", "--unless", "@a", "--source", "+b")
    assert not any(
        cell.startswith(("=", "+", "-", "@")) for cell in world.index.read_text().splitlines()[-1].split("\t")
    )
    assert world.cli_json("list") == [{name: cell for name, cell in added.items() if name != "file"}]


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.tsv", row("#NAME?"), "a spreadsheet has made #NAME?"),
        ("a.tsv", "<<<<<<< HEAD", "merge conflict"),
        ("a.tsv", "patern\tkind\tsource\trule", "'patern'"),
        ("deploy.tsv.txt", row("a"), "only files that end in .tsv"),
        ("deploy.csv", "a,b,c,d", "only files that end in .tsv"),
    ],
)
def test_what_cannot_be_read_is_named(world, name, text, reason):
    write(world.index.with_name(name), text + "\n")
    built = world.cli_json("build")
    assert (built["rules"], [reason in problem["reason"] for problem in built["problems"]]) == (0, [True])


def test_threads_wait_their_turn(world):
    world.rules(row("first"))
    with ThreadPoolExecutor(6) as pool:
        list(
            pool.map(
                lambda n: add_rule(Project(str(world.project)), {"pattern": f"word-{n}", "rule": "Text."}), range(12)
            )
        )
    assert len(world.cli_json("list")) == 13


def test_a_projects_row_cannot_pass_for_the_users(world):
    world.rules(row("one", "A.", source="user"))
    world.user_rules(row("one", "B."))
    lines = note_in(world.bash("one")).splitlines()[1:]
    assert lines == ["- [this project's] “A.” (mistake, from user)", "- [the user's own] “B.” (mistake, from notes.md)"]
