import click

from recall.build import build
from recall.cli.context import Context
from recall.cli.output import counted, json_option, print_json, print_problems, print_table, say
from recall.matching.rule import PAUSE, Rule


@click.command("list")
@click.option("--muted", is_flag=True, help="List the muted rules instead.")
@json_option
@click.pass_obj
def list_rules(context: Context, muted: bool, as_json: bool) -> None:
    """List the rules that apply here."""
    built = build(context.project())
    rules = [placed.rule for placed in (built.muted if muted else built.rules)]
    print_problems(built.problems)
    if as_json:
        print_json([rule.cells() for rule in rules])
    elif rules:
        print_table(
            ("id", "when", "pattern", "rule"), ((rule.id, _when(rule), rule.pattern, rule.rule) for rule in rules)
        )
    else:
        say(
            "No rule is muted."
            if muted
            else "No rules yet. Try `recall add PATTERN RULE` or `recall init --pack starter`."
        )
    if built.muted and not (muted or as_json):
        say(f"{counted(len(built.muted), 'muted rule')} not shown; see `recall list --muted`.")


def _when(rule: Rule) -> str:
    limits = [f"in {rule.paths}" * bool(rule.paths), f"unless {rule.unless}" * bool(rule.unless)]
    return " ".join(filter(None, [f"on={rule.on}", *limits, "(pause)" * (rule.mode == PAUSE)]))
