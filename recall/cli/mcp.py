import os

import click

from recall.cli.context import Context
from recall.hosts.variables import PROJECT_VARIABLES


@click.command()
@click.pass_obj
def mcp(context: Context) -> None:
    """Serve the memory tools and the resident hook over MCP, on standard input and output."""
    from recall.mcp.app import serve  # The SDK takes a second to load, and `--help` loads every command.

    if context.root:
        os.environ[PROJECT_VARIABLES["claude"]] = os.path.abspath(context.root)  # noqa: TID251
    serve()
