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


def print_json(value: object) -> None:
    click.echo(json.dumps(value))


def say(text: str) -> None:
    indent = text[: len(text) - len(text.lstrip(" "))]
    click.echo(indent + one_line(text))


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
        table.add_row(*map(Text, row))
    Console().print(table)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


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
