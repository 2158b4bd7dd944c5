"""`recall daemon`."""

import click

from recall.cli.output import json_option, print_json, say
from recall.daemon import control


@click.group()
def daemon() -> None:
    """Show or stop the background process that answers hooks. It is only a cache."""


@daemon.command()
@json_option
def status(as_json: bool) -> None:
    """Say whether it is running."""
    pid = control.running_pid()
    if as_json:
        print_json({"running": pid is not None, "pid": pid})
    else:
        say("The daemon is not running." if pid is None else f"The daemon is running, as process {pid}.")


@daemon.command()
@json_option
def stop(as_json: bool) -> None:
    """Stop it. Nothing is lost, and the next session or prompt starts it again."""
    stopped = control.stop()
    if as_json:
        print_json({"stopped": stopped})
    else:
        say("The daemon has stopped." if stopped else "The daemon was not running.")
