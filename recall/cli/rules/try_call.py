import os
import shlex
import sys
from functools import cache

import click

from recall.build import Build, build
from recall.cli.context import Context
from recall.cli.output import json_option, print_json, print_problems, say
from recall.hosts.claude_code.payloads import Payload, PayloadError, parse_payload
from recall.matching.action import Action
from recall.matching.index import Index
from recall.matching.match import Match
from recall.project.homes import Project
from recall.rules.steps import KINDS, payload_fields
from recall.session.switches import matches_for
from recall.setup.doctor import reasons_off


@click.command("try", context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="COMMAND", nargs=-1)
@click.option("--as", "kind", type=click.Choice(KINDS), default="command", help="What COMMAND is, if not a command.")
@click.option("--file", default="untitled", help="With --as content: the file that it is added to.")
@click.option("--stdin", "from_stdin", is_flag=True, help="Read one hook payload a line, and answer each with JSON.")
@json_option
@click.pass_obj
def try_call(context: Context, words: tuple[str, ...], kind: str, file: str, from_stdin: bool, as_json: bool) -> None:
    """Say which rules match a call, and why. It runs nothing and changes no state."""
    if from_stdin == bool(words):
        raise click.UsageError("give either a COMMAND, in quotes, or --stdin")
    if from_stdin:
        sys.exit(_answer_each_line(context))
    text = words[0] if len(words) == 1 else shlex.join(words)
    project = context.project()
    built = build(project)
    print_problems(built.problems)
    action = Payload({**payload_fields(kind, text, file=file), "cwd": _working_folder(project)}).action(project)
    matches = matches_for(built.open(), action)
    if as_json:
        print_json({"matches": [{**_as_json(match), "id": match.rule.id, "why": match.where} for match in matches]})
    else:
        _explain(matches, action, built, project)


def _working_folder(project: Project) -> str:
    is_inside = os.path.join(os.getcwd(), "").startswith(os.path.join(project.root, ""))
    return os.getcwd() if is_inside else project.root


def _explain(matches: list[Match], action: Action, built: Build, project: Project) -> None:
    for match in matches:
        rule = match.rule
        file, line = next((file, line) for found, file, line in built.rules if found.cells() == rule.cells())
        say(f"{match.mode}: {rule.rule}")
        say(f"  `{rule.pattern}` (on={rule.on if rule.is_regex else match.trigger}) matches {match.where}")
        say(f"  {rule.id}, {file}:{line}")
    if not matches:
        say("No rule matches.")
    script = action.script(list(built.config.wrappers))
    if script.fault:
        say(f"The command cannot be fully parsed ({script.fault}), so no command rule can pause it.")
    for reason in reasons_off(project, built.config):
        say(f"Note: {reason}.")


def _answer_each_line(context: Context) -> int:
    project_at = cache(context.project)
    indexes: dict[str, Index] = {}
    status = 0
    for number, line in enumerate(sys.stdin.buffer, 1):
        if not line.strip():
            continue
        try:
            payload = parse_payload(line)
        except PayloadError as error:
            print_json({"matches": [], "error": f"line {number}: {error}"})
            status = 1
            continue
        project = project_at(payload.cwd)
        if project.root not in indexes:
            built = build(project)
            print_problems(built.problems)
            indexes[project.root] = built.open()
        print_json({"matches": list(map(_as_json, matches_for(indexes[project.root], payload.action(project))))})
    return status


def _as_json(match: Match) -> dict[str, str]:
    rule = match.rule
    return {"pattern": rule.pattern, "kind": rule.kind, "source": rule.source, "rule": rule.rule, "mode": match.mode}
