"""The `recall` command. Installed scripts start `recall.cli:main`."""

from recall.cli.app import cli, main

__all__ = ["cli", "main"]
