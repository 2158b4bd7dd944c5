import os

import click

from recall.cli.context import Context
from recall.hosts import host_named
from recall.server.wire import Wire


@click.command()
@click.pass_obj
def mcp(context: Context) -> None:
    """Serve the memory tools and the resident hook over MCP, on standard input and output."""
    wire = Wire.from_standard_streams()  # Before the imports below, as a library may print when it loads.
    from recall.server.app import serve

    if context.root:
        os.environ[host_named().project_variable] = os.path.abspath(context.root)
    serve(wire)
