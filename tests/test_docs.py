import json
import re
import shlex
import sys

import click
import pytest

from recall.cli import cli
from recall.cli.app import COMMANDS
from recall.engine.triggers.table import TRIGGERS
from recall.model.columns import COLUMNS
from recall.project.config import SETTINGS
from tests.world import CLONE

PAGES = [CLONE / "README.md", CLONE / "CONTRIBUTING.md", CLONE / "CHANGELOG.md", *sorted((CLONE / "docs").glob("*.md"))]
MANUAL = "".join(path.read_text(encoding="utf-8") for path in PAGES[3:])
ALIASES = {"edit-memory": "memory edit", "list-categories": "category list", "define-category": "category define"}
WITHOUT_JSON = ("mcp", "ui", "completion")
EXAMPLE = re.compile(r"(?:Save\sthis\sas\s`([^`]+)`:\n\n)?^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
NEXT_COMMAND = "next-command"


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


def squeezed(text):
    return " ".join(text.split())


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
    programs = json.loads((CLONE / "recall/engine/shell/programs.json").read_text())
    fields = {field for entry in programs["commands"].values() for field in entry}
    assert [word for word in (*COLUMNS, *TRIGGERS, *SETTINGS, *fields) if f"`{word}`" not in MANUAL] == []


def script_for(text):
    """A page's commands and files as one shell script, and what each command is shown to print."""
    lines, shown = [f'recall() {{ {shlex.quote(sys.executable)} -m recall "$@"; }}', "set -e", "exec 2>&1"], []
    for name, language, body in EXAMPLE.findall(text):
        if name:
            lines.append(f"cat > {name} <<'END'\n{body}END")
        for step in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:] if language == "console" else ():
            command, *output = step.splitlines()
            lines += [f"echo {NEXT_COMMAND}", command]
            shown.append((command, output))
    return "\n".join(lines), shown


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are written for a POSIX shell")
@pytest.mark.parametrize(
    "path", [path for path in PAGES if "```console" in path.read_text(encoding="utf-8")], ids=lambda path: path.name
)
def test_examples_print_what_they_show(world, path):
    script, shown = script_for(path.read_text(encoding="utf-8"))
    done = world.run(["bash", "-c", script], CLAUDE_PROJECT_DIR=None)
    assert done.returncode == 0, done.stdout.decode()
    for (command, lines), printed in zip(shown, done.stdout.decode().split(NEXT_COMMAND)[1:], strict=True):
        assert [line for line in lines if squeezed(line) not in squeezed(printed)] == [], f"{command}\n{printed}"


def test_the_python_examples_run(world):
    world.cli("init")
    done = world.run([sys.executable, "-c", "\n".join(blocks(page("python.md"), "python"))])
    assert (done.returncode, done.stderr.decode()) == (0, "")
    assert done.stdout.decode().startswith("git commit 0 0")


def test_the_demo_shows_its_seven_steps_and_the_pause_that_the_docs_quote(world):
    printed = world.run([sys.executable, CLONE / "demo/session.py"]).stdout.decode()
    *steps, log = printed.split("\n\n")
    expected = ["before committing", "since edited", "is paused", "(silence)", "hooks were skipped", "(silence)"]
    expected += ["(silence)", "Install with pnpm", "already listens"]
    assert [text for text, step in zip(expected, steps, strict=True) if text not in step] == []
    assert log.endswith("The daemon has stopped.\n") or sys.platform == "win32"
    for text in ((CLONE / "README.md").read_text(encoding="utf-8"), page("hooks.md")):
        assert squeezed(blocks(text, "text")[0]) in squeezed(printed.replace("\n  | ", "\n"))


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
