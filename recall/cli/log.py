import click

from recall.cli.context import Context
from recall.cli.output import json_option, print_json, print_table, say
from recall.session.audit import LOG

_LINES_FOR_PEOPLE = 20


@click.command()
@click.option(
    "--limit", "-n", type=click.IntRange(1), help=f"The last N lines. Default: {_LINES_FOR_PEOPLE}; all as JSON."
)
@click.option("--session", default="", help="Only sessions whose id starts with this.")
@json_option
@click.pass_obj
def log(context: Context, limit: int | None, session: str, as_json: bool) -> None:
    """Show which lessons were shown, and when."""
    entries = LOG.read(context.project().state)
    entries = [entry for entry in entries if str(entry.get("session_id")).startswith(session)]
    if as_json:
        print_json(entries[-(limit or 0) :])
    elif entries:
        rows = (
            [str(entry.get("ts"))[:19].replace("T", " "), str(entry.get("session_id"))[:8]]
            + [entry.get(name, "") for name in ("mode", "id", "pattern", "rule")]
            for entry in entries[-(limit or _LINES_FOR_PEOPLE) :]
        )
        print_table(("time (UTC)", "session", "mode", "id", "pattern", "rule"), rows)
    else:
        say("No lesson has been shown yet. `recall doctor` tells whether the hooks are being called.")
