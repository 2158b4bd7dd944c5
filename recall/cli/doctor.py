import sys

import click

from recall.cli.context import Context
from recall.cli.output import counted, json_option, print_json, say
from recall.problems import OK, PROBLEM, WARNING
from recall.project.files import one_line
from recall.setup.doctor import examine, last_calls

_COLOURS = {OK: "green", WARNING: "yellow", PROBLEM: "red"}


@click.command()
@json_option
@click.pass_obj
def doctor(context: Context, as_json: bool) -> None:
    """Check the wiring, rules, index and state, and show each event's last call."""
    project = context.project()
    findings, calls = examine(project), last_calls(project)
    problems = sum(finding.status == PROBLEM for finding in findings)
    if as_json:
        checks = [finding._asdict() for finding in findings]
        print_json({"ok": not problems, "project": project.root, "checks": checks, "last_calls": calls})
    else:
        say(f"Project {project.root}")
        for area, status, message in findings:
            click.echo(f"  {click.style(f'{status:<8}', fg=_COLOURS[status])} {area:<9}{one_line(message)}")
        say("Last call")
        for event, when in calls.items():
            say(f"  {event:<19} {when or 'never'}")
        say(f"{counted(problems, 'problem')} found." if problems else "All is well.")
    sys.exit(1 if problems else 0)
