import json
import re
import shlex

import click
import pytest

from recall.cli import COMMANDS, cli
from recall.matching.match import CHECKS
from recall.matching.rule import COLUMNS
from recall.project.config import Config
from tests.world import CLONE

PAGES = [CLONE / "README.md", *sorted((CLONE / "docs").glob("*.md"))]
MANUAL = "".join(path.read_text(encoding="utf-8") for path in PAGES[1:])
ALIASES = {"edit-memory": "memory edit", "list-categories": "category list", "define-category": "category define"}
WITHOUT_JSON = ("mcp", "ui", "completion")


def commands_under(words, command):
    if not isinstance(command, click.Group):
        return [(words, command)]
    context = click.Context(command)
    return [(f"{words} {name}", command.get_command(context, name)) for name in command.list_commands(context)]


def rows_for(words):
    """A command's rows in the manual, with those of the commands whose options it shares."""
    rows = "".join(re.findall(rf"^\| (?:`[^|]*, )?`recall {ALIASES.get(words, words)}[ `].*", MANUAL, re.MULTILINE))
    return rows + "".join(map(rows_for, re.findall(r"those of `([\w -]+)`", rows)))


def page(name):
    return (CLONE / "docs" / name).read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    for words, command in commands_under(name, cli.get_command(None, name)):
        rows = rows_for(words)
        options = [option.opts[0] for option in command.params if isinstance(option, click.Option)]
        assert rows, f"no table has a row for `recall {words}`"
        assert [option for option in options if f"`{option}" not in rows and option != "--json"] == []
        assert "--json" in options or words in WITHOUT_JSON


def test_every_column_trigger_setting_and_program_field_is_documented():
    programs = json.loads((CLONE / "recall/matching/shell/programs.json").read_text())
    fields = {field for entry in programs["commands"].values() for field in entry}
    assert [word for word in (*COLUMNS, *CHECKS, *Config._fields, *fields) if f"`{word}`" not in MANUAL] == []
    assert all(main in synonym for synonym, main in programs["synonyms"].items())


@pytest.mark.parametrize(
    "path", [path for path in PAGES if "```console" in path.read_text(encoding="utf-8")], ids=lambda path: path.name
)
def test_examples_print_what_they_show(world, path):
    for block in blocks(path.read_text(encoding="utf-8"), "console"):
        for step in block.split("$ recall ")[1:]:
            command, _, shown = step.partition("\n")
            assert shown.rstrip() in world.cli(*shlex.split(command))


def test_the_example_config_and_mistakes_load(world):
    world.config(blocks(page("setup.md"), "yaml")[0])
    (world.project / "reports").mkdir()
    (world.project / "reports/mistakes.md").write_text(blocks(page("rules.md"), "markdown")[0], encoding="utf-8")
    assert world.cli_json("build") == {"rules": 1, "muted": 0, "problems": []}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\(([^:)#]*)#?([\w-]*)\)", path.read_text(encoding="utf-8")):
        target = path.parent / (file or path.name)
        assert target.exists()
        titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
