"""Printing for people and for scripts. A user's text is never read as markup or as a terminal command."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from recall.problems import Problem
from recall.project.files import one_line

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
_PROBLEMS_PRINTED = 100
_NARROWEST = 20
_LONGEST_CELL = 160


def print_json(value: object) -> None:
    click.echo(json.dumps(value))


def say(text: str) -> None:
    """Prints a line.

    On a terminal, a long line is wrapped at its words, and keeps its indent. A command to copy stays whole.
    """
    indent, line = len(text) - len(text.lstrip(" ")), one_line(text)
    if not sys.stdout.isatty() or line.startswith("recall ") or not line:
        click.echo(" " * indent + line)
        return
    from rich.console import Console
    from rich.text import Text

    console = Console()
    for part in Text(line).wrap(console, max(console.width - indent, _NARROWEST)):
        click.echo(" " * indent + part.plain.rstrip())


def print_problems(problems: Sequence[Problem]) -> None:
    for problem in problems[:_PROBLEMS_PRINTED]:
        click.secho(one_line(str(problem)), fg="yellow", err=True)
    if len(problems) > _PROBLEMS_PRINTED:
        click.echo(f"and {len(problems) - _PROBLEMS_PRINTED} more; `recall build --json` lists them all", err=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A table on a terminal; elsewhere one tab-separated line a row, for `grep` and `cut`."""
    cells = [[one_line(str(cell)) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        click.echo("\n".join("\t".join(row) for row in (headings, *cells)))
        return
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(heading, overflow="fold", no_wrap=not number) for number, heading in enumerate(headings)]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in cells:
        table.add_row(*(Text(cell if len(cell) <= _LONGEST_CELL else cell[: _LONGEST_CELL - 1] + "…") for cell in row))
    Console().print(table)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


_REDRAWS = 200


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with each amount done. Nothing is drawn unless stderr is a terminal."""
    is_hidden = not total or not sys.stderr.isatty()
    stride = max(1, total // _REDRAWS)
    with click.progressbar(
        length=total, label=label, file=sys.stderr, hidden=is_hidden, update_min_steps=stride
    ) as bar:
        yield bar.update
        bar.update(total)
