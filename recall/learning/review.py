"""Listing, accepting and rejecting proposals. The command line and the dashboard both go through here."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from recall import memory
from recall.learning.proposal import ACCEPTED, REJECTED, WAITING, Proposal, best_first
from recall.memory import RecordStore, open_records
from recall.problems import RecallError
from recall.project.homes import Project
from recall.rules.editing import add_rule
from recall.sources.gate import InvalidRuleError
from recall.text.secrets import find_secret

KIND = "proposal"
EDITABLE = ("pattern", "on", "unless", "paths", "mode", "rule")
SOURCE = "recall learn"


class Accepted(NamedTuple):
    proposal: Proposal
    """With the edits, and with `accepted_as`."""
    file: str
    """The TSV that holds the new row, or "" if the proposal became a pinned memory."""


def list_proposals(project: Project, status: str | None = WAITING) -> list[Proposal]:
    """The best first. With a status of None, all of them."""
    with open_records(project) as notebook:
        return proposals_in(notebook, status)


def get_proposal(project: Project, id: str) -> Proposal:
    with open_records(project) as notebook:
        return _find(notebook, id)


def accept(project: Project, id: str, edits: Mapping[str, str] | None = None, *, user: bool = False) -> Accepted:
    """Add the proposal as a row, or pin it as a memory if it has no pattern. `user` makes it hold in every project.

    `edits` replace any of the `EDITABLE` cells. If they are no usable rule, the proposal goes on waiting.
    """
    proposal = get_proposal(project, id)
    _refuse_if_accepted(proposal)
    cells = _edited(proposal, edits or {})
    if proposal.pattern or any(cells.get(name) for name in EDITABLE if name != "rule"):
        rule, file, _ = add_rule(project, cells, user=user)
        proposal = replace(proposal, pattern=rule.pattern, on=rule.on, unless=rule.unless, accepted_as=rule.id)
    else:
        file, proposal = "", replace(proposal, accepted_as=_pin(project, cells["rule"], user))
    with open_records(project) as notebook:
        return Accepted(_decide(notebook, replace(proposal, rule=cells["rule"]), ACCEPTED), file)


def reject(project: Project, id: str) -> Proposal:
    """It is not proposed again, though it can still be accepted by its id."""
    with open_records(project) as notebook, notebook.transaction():
        proposal = _find(notebook, id)
        _refuse_if_accepted(proposal)
        return _decide(notebook, proposal, REJECTED)


def proposals_in(notebook: RecordStore, status: str | None = None) -> list[Proposal]:
    return best_first([Proposal.from_json(record) for record in notebook.all(KIND, status)])


def _find(notebook: RecordStore, id: str) -> Proposal:
    if record := id.isprintable() and notebook.get(KIND, id.strip()):
        return Proposal.from_json(record)
    raise RecallError(f"no proposal has the id {id[:40]!r}; `recall review --list` shows the ids")


def _refuse_if_accepted(proposal: Proposal) -> None:
    if proposal.status == ACCEPTED:
        what = "rule" if proposal.pattern else "memory"
        raise RecallError(f"{proposal.id} is already accepted; change or remove the {what} {proposal.accepted_as}")


def _edited(proposal: Proposal, edits: Mapping[str, str]) -> dict[str, str]:
    if unknown := edits.keys() - set(EDITABLE):
        raise InvalidRuleError(f"{min(unknown)[:40]!r} cannot be edited; use one of {', '.join(EDITABLE)}")
    if secret := find_secret("\n".join(edits.values())):
        raise InvalidRuleError(f"the edit holds what looks like {secret}; say where it is kept instead")
    fixed = {"id": proposal.id, "kind": proposal.kind, "source": SOURCE}
    return {**fixed, **proposal.trigger._asdict(), "rule": proposal.rule, **edits}


def _pin(project: Project, text: str, user: bool) -> str:
    card = {"content": text, "category": "preferences", "pinned": True, "source": SOURCE}
    with memory.open_memory(project) as opened:
        answer = memory.save(opened, {**card, "project": "global" if user else None})
    if not answer.card:
        raise RecallError(f"it cannot be pinned: {answer.reason}. Reword it, or give it a pattern")
    return answer.card.id


def _decide(notebook: RecordStore, proposal: Proposal, status: str) -> Proposal:
    decided = replace(proposal, status=status)
    notebook.put(KIND, decided.id, decided.to_json(), status)
    return decided
