import sys

import click

from recall.build import build, save
from recall.cli.context import Context
from recall.cli.output import counted, json_option, print_json, print_problems, say
from recall.project.files import shown_path
from recall.setup.wiring_checks import out_of_reach


@click.command("build")
@json_option
@click.pass_obj
def build_command(context: Context, as_json: bool) -> None:
    """Rebuild the index from every source, and name each row that cannot be used."""
    project = context.project()
    built = build(project)
    save(project, built)
    problems = built.problems + out_of_reach(project, built.rules)
    if as_json:
        listed = [problem._asdict() for problem in problems]
        print_json({"rules": len(built.rules), "muted": len(built.muted), "problems": listed})
    else:
        print_problems(problems)
        parts = [f"Compiled {counted(len(built.rules), 'rule')} into {shown_path(project.state.folder, project.root)}"]
        if built.muted:
            parts.append(f"{len(built.muted)} muted")
        if problems:
            parts.append(counted(len(problems), "problem"))
        say("; ".join(parts) + ".")
    sys.exit(1 if problems else 0)
