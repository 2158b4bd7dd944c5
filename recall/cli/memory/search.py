from typing import Any

import click

from recall.cli.context import Context
from recall.cli.memory.options import embed_new_cards, filter_options, filters, print_cards, warn, with_memory
from recall.cli.output import counted, json_option, print_json, say
from recall.memory.browse import select
from recall.memory.embedding.loading import fetch_model
from recall.memory.handle import Memory, open_memory
from recall.memory.retrieval.model_status import ModelStatus, model_status
from recall.memory.retrieval.ranking import MAX_RESULTS, search
from recall.project.config import load_config


# Unknown options are let through so that the query can be a flag, such as `--dry-run`.
@click.command("search", context_settings={"ignore_unknown_options": True})
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, MAX_RESULTS), default=10, show_default=True)
@filter_options
@json_option
@with_memory
def search_command(memory: Memory, /, query: tuple[str, ...], limit: int, as_json: bool, **options: Any) -> None:
    """Search the memories of this project and the global ones."""
    found = search(memory, " ".join(query), select(memory, **filters(options)), limit)
    if as_json:
        print_json(found.to_json())
        return
    if found.hits:
        print_cards([hit.card for hit in found.hits])
    else:
        say("Nothing matches. Try other words, or --project all.")
    warn(*(hint for hint in found.hints if hint != memory.store.notice))


@click.group()
def model() -> None:
    """The local model that lets search go by meaning."""


@model.command()
@json_option
@click.pass_obj
def fetch(context: Context, as_json: bool) -> None:
    """Download and verify the model, and embed the memories that lack a vector."""
    fetch_model(load_config(context.project())[0].model)
    with open_memory(context.project()) as memory:
        embed_new_cards(memory)
        _report(model_status(memory), as_json)


@model.command()
@json_option
@click.pass_obj
def status(context: Context, as_json: bool) -> None:
    """Say whether the model is ready. Exits 1 if it is there but does not load."""
    with open_memory(context.project()) as memory:
        found = model_status(memory)
    _report(found, as_json)
    if found.phase in ("corrupted", "failed"):
        raise SystemExit(1)


def _report(found: ModelStatus, as_json: bool) -> None:
    if as_json:
        print_json(found._asdict())
        return
    say(f"{found.model}: {found.phase}; {found.embedded} of {counted(found.cards, 'card')} embedded")
    if found.hint:
        say(found.hint)
