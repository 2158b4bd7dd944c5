"""`recall learn` and `recall review`: proposals for people to read, and one key for each decision."""

import sys
from collections.abc import Sequence
from functools import partial

import click

from recall import learning
from recall.cli.context import Context
from recall.cli.output import counted, json_option, print_json, print_problems, print_table, progress, say
from recall.learning import Accepted, Proposal
from recall.learning.proposal import WAITING, Evidence
from recall.matching.rule import NOTE, PAUSE
from recall.problems import Problem, RecallError
from recall.project.files import MEGABYTE, one_line
from recall.project.homes import Project


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--forget", is_flag=True, help="Drop the kept evidence and the waiting proposals, and read nothing.")
@json_option
@click.pass_obj
def learn(context: Context, paths: tuple[str, ...], forget: bool, as_json: bool) -> None:
    """Propose rules from this project's transcripts, or from the transcripts and folders at PATH."""
    if forget:
        _forget(context, paths, as_json)
        return
    learned = learning.learn(context.project(), paths, partial(progress, "Reading"))
    print_problems([Problem(path, 0, "it cannot be read; check its permissions") for path in learned.unreadable])
    if as_json:
        print_json({**learned._asdict(), "proposals": [proposal.to_json() for proposal in learned.proposals]})
    else:
        _print_learned(learned)


def _forget(context: Context, paths: tuple[str, ...], as_json: bool) -> None:
    if paths:
        raise click.UsageError("--forget drops all of this project's evidence, and takes no PATH")
    learning.forget(context.project())
    if as_json:
        print_json({"proposals": []})
    else:
        say("Forgot the evidence and the waiting proposals. What you accepted or rejected stays so.")


def _print_learned(learned: learning.Learned) -> None:
    if learned.transcripts:
        amount = f"{max(learned.bytes_read / MEGABYTE, 0.1):.1f} MB" if learned.bytes_read else "nothing"
        say(f"Read {amount} new in {counted(learned.transcripts, 'transcript')}.")
    else:
        say("Found no transcripts. Name a .jsonl file, or a folder of them, to read those.")
    if not learned.proposals:
        say("Nothing to propose.")
        return
    print_proposals(learned.proposals)
    say(f"{counted(len(learned.proposals), 'proposal')} waiting, {learned.new} new. Decide with `recall review`.")
    if learned.held_back:
        say(f"After that, `recall learn` has {learned.held_back} more.")


@click.command()
@click.argument("ids", nargs=-1, metavar="[accept|reject] [ID]...")
@click.option("--accept", "to_accept", multiple=True, metavar="ID", help="Make it a rule. May be repeated.")
@click.option("--reject", "to_reject", multiple=True, metavar="ID", help="Never propose it again. May be repeated.")
@click.option("--pattern", help="With one --accept: what to look for instead.")
@click.option("--on", help="With one --accept: where to look instead.")
@click.option("--unless", help="With one --accept: text that cancels the match.")
@click.option("--paths", help="With one --accept: globs of the files that the rule is limited to.")
@click.option("--mode", type=click.Choice([NOTE, PAUSE]), help="With one --accept: pause stops the call once.")
@click.option("--rule", help="With one --accept: the lesson, in your words.")
@click.option("--user", is_flag=True, help="Accept into your user home, for every project.")
@click.option("--list", "only_list", is_flag=True, help="List what waits, even on a terminal.")
@click.option("--all", "with_decided", is_flag=True, help="List accepted and rejected proposals too.")
@json_option
@click.pass_obj
def review(
    context: Context,
    /,
    ids: tuple[str, ...],
    to_accept: tuple[str, ...],
    to_reject: tuple[str, ...],
    user: bool,
    only_list: bool,
    with_decided: bool,
    as_json: bool,
    **cells: str | None,
) -> None:
    """Accept, edit or reject what `recall learn` proposes: by keyboard, or by id. An ID alone shows its evidence."""
    project, edits = context.project(), {name: cell for name, cell in cells.items() if cell is not None}
    if ids[:1] in (("accept",), ("reject",)):
        if not ids[1:]:
            raise click.UsageError(f"say which proposal to {ids[0]}; `recall review --list` shows the ids")
        to_accept, to_reject = to_accept + ids[1:] * (ids[0] == "accept"), to_reject + ids[1:] * (ids[0] == "reject")
        ids = ()
    if edits and len(set(to_accept)) != 1:
        raise click.UsageError(f"--{min(edits)} edits one proposal; name it with --accept ID")
    if to_accept or to_reject:
        if ids or set(to_accept) & set(to_reject):
            raise click.UsageError("give each id once, after an --accept or a --reject of its own")
        _decide(project, [*dict.fromkeys(to_accept)], to_reject, edits, user, as_json)
        return
    named = [learning.get_proposal(project, id) for id in ids]
    proposals = named or learning.list_proposals(project, None if with_decided else WAITING)
    if as_json:
        print_json({"proposals": [proposal.to_json() for proposal in proposals]})
    elif not proposals:
        say("No proposal is waiting. `recall learn` looks for more.")
    elif named:
        for proposal in named:
            print_proposal(proposal)
    elif only_list or with_decided or not (sys.stdin.isatty() and sys.stdout.isatty()):
        print_proposals(proposals)
    else:
        review_by_keyboard(project, proposals, user)


def _decide(
    project: Project,
    to_accept: Sequence[str],
    to_reject: Sequence[str],
    edits: dict[str, str],
    user: bool,
    as_json: bool,
) -> None:
    for id in [*to_accept, *to_reject]:
        learning.get_proposal(project, id)  # A mistyped id stops the command before it has changed anything.
    done: dict[str, list[object]] = {"accepted": [], "rejected": []}
    for id in to_accept:
        accepted = learning.accept(project, id, edits, user=user)
        done["accepted"].append({**accepted.proposal.to_json(), "file": accepted.file})
        if not as_json:
            print_accepted(accepted)
    for id in to_reject:
        done["rejected"].append(learning.reject(project, id).to_json())
        if not as_json:
            say(f"Rejected {id}. It will not be proposed again.")
    if as_json:
        print_json(done)


_KEYS = "[a]ccept  [e]dit  [r]eject  [s]kip  [q]uit"
_CLEARS = "-"


def review_by_keyboard(project: Project, proposals: Sequence[Proposal], user: bool) -> None:
    for number, proposal in enumerate(proposals, 1):
        click.echo()
        print_proposal(proposal)
        if not _ask_for_decision(project, proposal, f"({number} of {len(proposals)}) {_KEYS}", user):
            return


def _ask_for_decision(project: Project, proposal: Proposal, question: str, user: bool) -> bool:
    """Whether to go on to the next."""
    edits: dict[str, str] = {}
    while (key := _key(question)) not in ("s", "q"):
        try:
            if key == "r":
                say(f"Rejected {learning.reject(project, proposal.id).id}.")
            else:
                edits = _ask_for_edits(proposal, edits) if key == "e" else {}
                print_accepted(learning.accept(project, proposal.id, edits, user=user))
            break
        except RecallError as error:
            say(f"Not done: {error}")
    return key != "q"


def _key(question: str) -> str:
    click.echo(question)
    while True:
        key = click.getchar().lower() or "q"
        if key in ("a", "e", "r", "s", "q"):
            return key


def _ask_for_edits(proposal: Proposal, earlier: dict[str, str]) -> dict[str, str]:
    say(f"Enter keeps a value, and {_CLEARS} clears it. The result is accepted.")
    edits = {}
    for name in ("pattern", "on", "unless", "rule"):
        answer = click.prompt(name, default=one_line(earlier.get(name, getattr(proposal, name))))
        edits[name] = "" if answer == _CLEARS else answer
    return edits


_EVIDENCE_SHOWN = 3
_LONGEST_CALL = 200
_NO_TRIGGER = "none: it would be pinned, and open every session"


def print_proposals(proposals: Sequence[Proposal]) -> None:
    headings = ["id", "on", "pattern", "unless", "sessions", "rule"]
    rows = [[it.id, it.on or "(pin)", it.pattern, it.unless, it.sessions, it.rule] for it in proposals]
    if any(proposal.status != WAITING for proposal in proposals):
        headings.append("status")
        rows = [[*row, proposal.status] for row, proposal in zip(rows, proposals, strict=True)]
    print_table(headings, rows)


def print_proposal(proposal: Proposal) -> None:
    say(f"{proposal.id}: {proposal.origin}, from {counted(proposal.sessions, 'session')}, {proposal.status}")
    unless = f", unless {proposal.unless}" * bool(proposal.unless)
    _field("trigger", f"{proposal.on}: {proposal.pattern}{unless}" if proposal.pattern else _NO_TRIGGER)
    _field("lesson", proposal.rule)
    if test := proposal.backtest:
        hidden = test.matched - test.failed - test.worked
        results = f"{test.failed} failed, {test.worked} worked" + f", {hidden} hid their result in a pipe" * bool(
            hidden
        )
        _field("backtest", f"matches {counted(test.matched, 'past call')}: {results}")
    for item in proposal.evidence[-_EVIDENCE_SHOWN:]:
        _print_evidence(item)


def print_accepted(accepted: Accepted) -> None:
    proposal, file = accepted
    if file:
        say(f"Accepted {proposal.id}: added to {file}, with on={proposal.on}.")
    else:
        say(f"Accepted {proposal.id}: pinned as the memory {proposal.accepted_as}, since it has no trigger.")


def _print_evidence(item: Evidence) -> None:
    _field("seen", f"{item.time[:10]} in session {item.session[:8]}")
    for label, text in (("call", item.call), ("error", item.error), ("then", item.fix), ("user", item.said)):
        if text:
            _field(f"  {label}", text[:_LONGEST_CALL] + "…" * (len(text) > _LONGEST_CALL))


def _field(label: str, text: str) -> None:
    say(f"  {label:<10}{text}")
