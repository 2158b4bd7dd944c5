"""What `add` and `edit` share."""

from collections.abc import Callable

import click

from recall.cli.context import Context
from recall.cli.output import counted, json_option, print_json, print_problems, say
from recall.matching.match import ON_WORDS
from recall.matching.rule import NOTE, PAUSE
from recall.problems import Problem
from recall.project.config import load_config
from recall.project.homes import Project
from recall.rules import editing, promotion
from recall.rules.editing import add_rule, edit_rule, remove_rule
from recall.setup.reach import read_wiring, unreachable_rules
from recall.sources import PlacedRule
from recall.sources.breadth import why_too_broad
from recall.sources.gate import InvalidRuleError

_Command = Callable[..., None]
_HELP = {
    "pattern": "What to look for.",
    "rule": "The lesson.",
    "on": f"Where to look, comma-separated: {', '.join(ON_WORDS)}.",
    "unless": "Text that cancels the match, with | between alternatives.",
    "paths": "Globs of the files that the rule is limited to.",
    "mode": "pause stops the call once.",
    "kind": "A free label.",
    "source": "Where the lesson came from.",
}


def cell_options(**defaults: str | None) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for name, default in reversed(defaults.items()):
            kind = click.Choice([NOTE, PAUSE]) if name == "mode" else str
            option = click.option(f"--{name}", type=kind, default=default, show_default=bool(default), help=_HELP[name])
            command = option(command)
        return command

    return decorate


def warn_about(placed: PlacedRule, project: Project) -> None:
    problems = unreachable_rules([placed], read_wiring(project).hooks, load_config(project)[0].tools)
    if reason := why_too_broad(placed.rule):
        problems.append(Problem(placed.file, placed.line, reason))
    print_problems(problems)


# Unknown options are let through so that a pattern can be a flag, such as `--no-verify`.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("pattern")
@click.argument("rule")
@cell_options(on="", unless="", paths="", mode="note", kind="mistake", source="recall add")
@click.option("--user", is_flag=True, help="Add it to your user home, for every project.")
@json_option
@click.pass_obj
def add(context: Context, /, user: bool, as_json: bool, **cells: str) -> None:
    """Add a row to the index: when a call matches PATTERN, show RULE."""
    project = context.project()
    try:
        rule, file, _ = placed = add_rule(project, cells, user=user)
    except InvalidRuleError as error:
        raise click.UsageError(f"nothing was added: {error}") from error
    warn_about(placed, project)
    if as_json:
        print_json({**rule.cells(), "file": file})
        return
    say(f"Added {rule.id} to {file}, with on={rule.on}.")
    if not cells["on"] and rule.on == "command":
        say("The pattern looks like a command, so it fires only when that command runs. For a substring: --on any.")
    elif not cells["on"] and "*" in rule.pattern:
        say("Here * is a plain character. For a glob on files: --on path.")
    if not ((wiring := read_wiring(project)).hooks or wiring.plugin):
        say("The hooks are not wired here yet: run `recall init`.")


@click.command()
@click.argument("id")
@cell_options(pattern=None, rule=None, on=None, unless=None, paths=None, mode=None, kind=None, source=None)
@json_option
@click.pass_obj
def edit(context: Context, /, id: str, as_json: bool, **cells: str | None) -> None:
    """Change cells of the row with this ID, or at FILE:LINE. It keeps its id; an empty value clears a cell."""
    changes = {name: cell for name, cell in cells.items() if cell is not None}
    if not changes:
        raise click.UsageError("say what to change, such as --rule TEXT or --unless TEXT")
    project = context.project()
    try:
        rule, file, line = placed = edit_rule(project, id, changes)
    except InvalidRuleError as error:
        raise click.UsageError(f"nothing was changed: {error}") from error
    warn_about(placed, project)
    if as_json:
        print_json({**rule.cells(), "file": file})
    else:
        say(f"Changed {rule.id} in {file}:{line}.")


@click.command()
@click.argument("id")
@json_option
@click.pass_obj
def remove(context: Context, id: str, as_json: bool) -> None:
    """Delete the row with this ID, or at FILE:LINE."""
    rule, file, _ = remove_rule(context.project(), id)
    if as_json:
        print_json({**rule.cells(), "file": file})
        return
    say(f"Removed {rule.id} from {file}. It held:")
    for name, cell in rule.cells().items():
        if cell and name != "id":
            say(f"  {name}: {cell}")


@click.command()
@click.argument("id")
@click.option("--pattern", default="", help="A trigger of your own, in place of the derived ones.")
@click.option("--on", default="", help="Where to look for --pattern, as in `recall add`.")
@click.option("--unless", default="", help="Text that cancels the match, with | between alternatives.")
@click.option("--mode", type=click.Choice([NOTE, PAUSE]), default=NOTE, help="pause stops the call once.")
@click.option("--user", is_flag=True, help="Add it to your user home, for every project.")
@json_option
@click.pass_obj
def promote(
    context: Context, id: str, pattern: str, on: str, unless: str, mode: str, user: bool, as_json: bool
) -> None:
    """Copy a lesson from Markdown into the index, where you can edit it. `recall lessons` shows the ids."""
    if on and not pattern:
        raise click.UsageError("--on says where to look for --pattern; give both")
    added = promotion.promote(context.project(), id, pattern=pattern, on=on, unless=unless, mode=mode, user=user)
    if as_json:
        print_json([{**rule.cells(), "file": file} for rule, file, _ in added])
        return
    for rule, file, _ in added:
        say(f"Added {rule.id} to {file}: `{rule.pattern}`, with on={rule.on}.")


@click.command()
@click.argument("id")
@click.option("--user", is_flag=True, help="Mute it in your user home: for you alone, in every project.")
@json_option
@click.pass_obj
def mute(context: Context, id: str, user: bool, as_json: bool) -> None:
    """Silence the rule with this ID, or every rule of the lesson with this hash."""
    _report_muting(editing.mute(context.project(), id, user=user), id, as_json, "Muted", "was muted already")


@click.command()
@click.argument("id")
@json_option
@click.pass_obj
def unmute(context: Context, id: str, as_json: bool) -> None:
    """Undo `recall mute`, in both homes."""
    _report_muting(editing.unmute(context.project(), id), id, as_json, "Unmuted", "was not muted")


def _report_muting(muting: editing.Muting, id: str, as_json: bool, done: str, needless: str) -> None:
    if as_json:
        print_json({"id": id, "rules": [rule.id for rule in muting.rules], "files": muting.files})
    elif muting.files:
        say(f"{done} {id} ({counted(len(muting.rules), 'rule')}) in {' and '.join(muting.files)}.")
    else:
        say(f"{id} {needless}.")
