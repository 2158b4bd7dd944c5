import json
import os

import click

from recall.build import build, save
from recall.cli.context import Context
from recall.cli.output import counted, json_option, print_json, print_problems, say
from recall.project.files import shown_path
from recall.project.homes import Project, find_project
from recall.setup import install as setup
from recall.setup import server
from recall.setup.doctor import import_offers
from recall.setup.local_store import check_local_store, keep_memories_locally
from recall.setup.packs import available_packs
from recall.setup.reach import read_wiring

_PHRASES = {
    "create": ("Created {}", "Would create {}"),
    "keep": ("Left {} as it is", "Would leave {} as it is"),
    "ignore": (
        "Kept the local settings and skills out of git, in {}",
        "Would keep the local settings and skills out of git, in {}",
    ),
    "wire": ("Wired the hooks into {}", "Would wire the hooks into {}"),
    "note": ("Noted that choice in {}", "Would note that choice in {}"),
    "unwire": ("Took the hooks out of {}", ""),
    "allow": ("Added allow rules for recall's memory tools to {}", "Would add allow rules for the memory tools to {}"),
    "disallow": ("Took the allow rules for recall's memory tools out of {}", ""),
    "teach": ("Put the skills and the agent in {}", "Would put the skills and the agent in {}"),
    "unteach": ("Took the skills and the agent out of {}", ""),
    "register": ("Registered the MCP server in {}", "Would register the MCP server in {}"),
    "unregister": ("Took the MCP server out of {}", ""),
    "backup": ("Kept the earlier settings as {}", ""),
}


@click.command()
@click.option("--user", is_flag=True, help="Set up your user home and settings, for every project.")
@click.option("--pack", "packs", multiple=True, type=click.Choice(list(available_packs())), help="Copy in these rules.")
@click.option("--local-store", is_flag=True, help="Keep this project's memories in its .recall/, out of git.")
@click.option("--resident", is_flag=True, help="Let the MCP server match calls, so that no process starts for each.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
@json_option
@click.pass_obj
def init(
    context: Context,
    user: bool,
    packs: tuple[str, ...],
    local_store: bool,
    resident: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Make the project's home, and wire the hooks and the MCP server into Claude Code."""
    project = Project(os.path.abspath(context.root)) if context.root else find_project()
    if local_store and user:
        raise click.UsageError("--local-store is for one project; leave out --user")
    if local_store:
        check_local_store(project)
    changes = setup.install(project, user=user, packs=packs, resident=resident, dry_run=dry_run)
    if local_store:
        changes += keep_memories_locally(Project(project.root), dry_run=dry_run)
    registered, trouble = server.register(project, user=user, dry_run=dry_run)
    about_server = {"registered": not trouble, "trouble": trouble or None, "entry": server.entry()}
    _report(changes + registered, project, dry_run, as_json, server=about_server)
    if trouble and not as_json:
        _explain_registration(trouble, resident)
    if dry_run:
        return
    project = Project(project.root)
    built = build(project)
    save(project, built)
    print_problems(built.problems)
    if not as_json:
        next_step = "See them with `recall list`" if built.rules else "Add one with `recall add PATTERN RULE`"
        say(f"{counted(len(built.rules), 'rule')} active. {next_step}.")
        for offer in import_offers(project):
            say(offer)


@click.command()
@click.option("--user", is_flag=True, help="Take the hooks out of your user settings.")
@json_option
@click.pass_obj
def uninstall(context: Context, user: bool, as_json: bool) -> None:
    """Take the hooks and the MCP server out of Claude Code's settings. Rules and memories stay."""
    project = find_project(context.root)
    changes = setup.uninstall(project, user=user)
    unregistered, trouble = server.unregister(project, user=user)
    changes += unregistered
    _report(changes, project, False, as_json, server={"trouble": trouble or None})
    if not as_json:
        if trouble:
            say(f"The MCP server is still registered: {trouble}")
        say("Your rules and memories are still there." if changes else "There were no hooks to take out.")
        for file in dict.fromkeys(hook.file for hook in read_wiring(project).hooks):
            say(f"The hooks are also wired in {file}; `recall uninstall{'' if user else ' --user'}` takes those out.")


def _explain_registration(trouble: str, resident: bool) -> None:
    say(f"The MCP server is not registered: {trouble}")
    if resident:
        say("Until it is, the resident hook shows no lesson.")
    say(f"Its entry, for any MCP host: {json.dumps(server.entry())}")


def _report(changes: list[setup.Change], project: Project, dry_run: bool, as_json: bool, **more: object) -> None:
    if as_json:
        print_json({"dry_run": dry_run, "changes": [change._asdict() for change in changes], **more})
        return
    for change in changes:
        say(_PHRASES[change.action][dry_run].format(shown_path(change.path, project.root)))
