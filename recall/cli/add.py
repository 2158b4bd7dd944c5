import re
import shutil

import click

from recall.cli.context import Context
from recall.cli.output import json_option, print_json, print_problems, say
from recall.config import load_config
from recall.files import shown_path
from recall.matching.anchors import UnusablePatternError, anchors_of
from recall.matching.rule import NOTE, PAUSE
from recall.matching.shell.patterns import CommandPattern, PatternError
from recall.matching.shell.programs import Programs
from recall.matching.triggers import CHECKS
from recall.problems import RecallError
from recall.setup.install import home_to_write
from recall.setup.reach import read_wiring, unreachable_rules
from recall.sources import PlacedRule
from recall.sources.distinctive import is_common
from recall.sources.rules import make_rule
from recall.sources.tsv_writer import append_rule


# Unknown options are let through so that a pattern can be a flag, such as `--no-verify`.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("pattern")
@click.argument("rule")
@click.option("--on", default="", help=f"Where to look, comma-separated: {', '.join(CHECKS)}.")
@click.option("--unless", default="", help="Text that cancels the match, with | between alternatives.")
@click.option("--paths", default="", help="Globs of the files that the rule is limited to.")
@click.option("--mode", type=click.Choice([NOTE, PAUSE]), default=NOTE, help="pause stops the call once.")
@click.option("--kind", default="mistake", show_default=True, help="A free label.")
@click.option("--source", default="recall add", show_default=True, help="Where the lesson came from.")
@click.option("--user", is_flag=True, help="Add it to your user home, for every project.")
@json_option
@click.pass_obj
def add(context: Context, /, user: bool, as_json: bool, **cells: str) -> None:
    """Add a row to the index: when a call matches PATTERN, show RULE."""
    project = context.project()
    config = load_config(project)[0]
    programs = Programs(list(config.wrappers))
    picks_command = not cells["on"] and not cells["paths"] and looks_like_a_command(cells["pattern"], programs)
    try:
        rule = make_rule({**cells, "on": "command"} if picks_command else cells)
        anchors_of(rule, programs)
    except (RecallError, UnusablePatternError) as error:
        raise click.UsageError(f"nothing was added: {error}") from error
    file = shown_path(append_rule(home_to_write(project, user), rule), project.root)
    hooks = read_wiring(project).hooks
    print_problems(unreachable_rules([PlacedRule(rule, file, 0)], hooks, config.tools))
    if as_json:
        print_json({**rule.cells(), "file": file})
        return
    say(f"Added {rule.id} to {file}, with on={rule.on}.")
    if picks_command:
        say("The pattern looks like a command, so it fires only when that command runs. For a substring: --on any.")
    elif not cells["on"] and "*" in rule.pattern:
        say("Here * is a plain character. For a glob on files: --on path.")
    if not hooks:
        say("The hooks are not wired here yet: run `recall init`.")


def looks_like_a_command(pattern: str, programs: Programs) -> bool:
    try:
        CommandPattern(pattern, programs)
    except PatternError:
        return False
    program, *arguments = pattern.split()
    if not re.fullmatch(r"(\./[\w./-]+|[a-z][\w.+-]*)", program) or "=" in arguments:
        return False
    if programs.entry(programs.name_of(program))[1] or program.startswith("./"):
        return True
    has_flag = any(re.match(r"--?[A-Za-z]", word) for word in arguments)
    return has_flag or (bool(arguments) and not is_common(program) and bool(shutil.which(program)))
