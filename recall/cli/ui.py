import webbrowser
from threading import Thread

import click

from recall.cli.context import Context


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=5577, show_default=True, help="0 picks a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.pass_obj
def ui(context: Context, port: int, no_browser: bool) -> None:
    """Open the dashboard: what fires, what helps and what is remembered."""
    from recall.ui.serving import serve

    def announce(url: str) -> None:
        click.echo(f"The dashboard is at {url}\nPress Ctrl+C to stop it.")
        if not no_browser:
            Thread(target=webbrowser.open, args=[url], daemon=True).start()

    serve(context.project, port, announce)
