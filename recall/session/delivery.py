"""Turns matches into a reply: dedup and the cap, then the audit log, then the words."""

from recall.hosts.base import STOPS, Event, Reply
from recall.matching.match import Match
from recall.project.state import State
from recall.session import audit, wording
from recall.session.ledger import Ledger


def deliver(state: State, payload: Event, matches: list[Match]) -> Reply:
    try:
        chosen = _claim(state, payload, matches)
    except OSError as error:
        _report(state, payload, error)
        # With no record of a pause or a hold, the next try would meet it again, for ever.
        chosen = [] if payload.kind in STOPS else Ledger(state, payload).choose(matches, may_pause=False)
    if not chosen:
        return Reply()
    text = _words(payload, chosen)
    return Reply(pause=text) if chosen[0].pauses else Reply(hold=text) if payload.kind in STOPS else Reply(text)


def _claim(state: State, event: Event, matches: list[Match]) -> list[Match]:
    with state.lock():
        ledger = Ledger(state, event)
        chosen = ledger.choose(matches)
        ledger.save()
        try:
            audit.record(state, event, ledger.context, chosen, len(_words(event, chosen)))
            audit.record_follow_ups(state, event, ledger.context, ledger.follow_ups)
        except OSError as error:
            _report(state, event, error)
    return chosen


def _words(event: Event, chosen: list[Match]) -> str:
    rules, reasons = [match.rule for match in chosen], [match.reason for match in chosen]
    return wording.pause(rules, reasons) if chosen and chosen[0].pauses else wording.note(event.kind, rules, reasons)


def _report(state: State, event: Event, error: OSError) -> None:
    from recall.session import faults

    faults.record(state, event.kind, error)
