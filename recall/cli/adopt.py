"""`recall adopt` and `recall propose`: the statements that an agent turns into rules, and its drafts of them."""

import sys
from collections import Counter
from importlib.resources import files
from typing import BinaryIO

import click

from recall.cli.context import Context
from recall.cli.output import counted, json_option, print_json, print_problems, print_table, say
from recall.learning.adopting import COVERED, OPEN, PROPOSED, SKIPPED, STATES, Adoption, adoption_of
from recall.problems import RecallError
from recall.project.files import MEGABYTE, decode


@click.command()
@click.argument("sources", metavar="[FILE]...", nargs=-1)
@click.option("--state", type=click.Choice(STATES), help="List only these statements.")
@click.option("--guide", is_flag=True, help="Print the rule language, for the agent that drafts rules.")
@json_option
@click.pass_obj
def adopt(context: Context, sources: tuple[str, ...], state: str | None, guide: bool, as_json: bool) -> None:
    """List the standing rules of the instruction files and logs, or of each FILE, and how many have a trigger."""
    if guide:
        text = files("recall.rules").joinpath("guide.md").read_text(encoding="utf-8")
        print_json({"guide": text}) if as_json else click.echo(text, nl=False)
        return
    adoption = _of_files(adoption_of(context.project()), sources)
    print_problems(adoption.problems)
    counts = Counter(statement.state for statement in adoption.statements)
    listed = [statement for statement in adoption.statements if state in (None, statement.state)]
    if as_json:
        statements, loose = [it._asdict() for it in listed], [it._asdict() for it in adoption.loose]
        print_json({"counts": {name: counts[name] for name in STATES}, "changed": loose, "statements": statements})
        return
    if listed:
        rows = ([it.id, it.state, f"{it.source}:{it.line}", it.text] for it in listed)
        print_table(["id", "state", "source", "statement"], rows)
    for finding in adoption.loose:
        say(f"{finding.file}:{finding.line}: {finding.id}: {finding.reason}")
        say(f"  fix: {finding.fix}")
    _print_summary(counts)


def _of_files(adoption: Adoption, sources: tuple[str, ...]) -> Adoption:
    names = {source.replace("\\", "/").removeprefix("./") for source in sources}
    if unknown := names - {statement.source for statement in adoption.statements}:
        raise RecallError(f"no statement is listed for {min(unknown)}; name a file as `recall adopt` shows it")
    return adoption._replace(statements=[it for it in adoption.statements if it.source in names]) if names else adoption


def _print_summary(counts: Counter[str]) -> None:
    if not counts:
        say("Found no statements. Name your files under `instructions` or `logs` in .recall/config.yaml.")
        return
    rest = ", ".join(f"{counts[state]} {state}" for state in (PROPOSED, SKIPPED, OPEN))
    say(f"{counts[COVERED]} of {counted(counts.total(), 'statement')} covered; {rest}.")
    if counts[PROPOSED]:
        say("Decide on the drafts with `recall review`.")
    if counts[OPEN]:
        say("To draft rules for the open ones, ask your agent to use the recall-adopt skill.")


@click.command()
@click.argument("file", metavar="FILE|-", type=click.File("rb"))
@json_option
@click.pass_obj
def propose(context: Context, file: BinaryIO, as_json: bool) -> None:
    """Verify and backtest drafts of rules, in JSON or YAML, for `recall review`. Exits 1 if one is refused."""
    from recall.learning import proposing

    try:
        if len(data := file.read(MEGABYTE + 1)) > MEGABYTE:
            raise RecallError("it is over the limit of 1 MB; send the drafts in several lists")
        text = decode(data).text
    except RecallError as error:
        raise RecallError(f"{file.name}: {error}") from error
    answer = proposing.propose(context.project(), text)
    answers = answer if isinstance(answer, list) else [answer]
    if as_json:
        print_json([it._asdict() for it in answer] if isinstance(answer, list) else answer._asdict())
    for number, it in enumerate([] if as_json else answers, 1):
        say(f"{number}. {it.result} {it.id or it.statement}".rstrip() + f": {it.reason}")
        for example in it.backtest["examples"] if it.backtest else ():
            say(f"  matched: {example['text']}")
        say(f"  {it.next_action}")
    sys.exit(1 if any(it.result == proposing.REFUSED for it in answers) else 0)
