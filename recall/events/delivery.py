"""Turns matches into a reply: dedup and the cap, then the audit log, then the words."""

from recall.events import audit, wording
from recall.events.ledger import Ledger
from recall.host import replies
from recall.host.payloads import Payload
from recall.matching.triggers import Match
from recall.state import State


def deliver(state: State, payload: Payload, matches: list[Match]) -> str:
    try:
        chosen = _claim(state, payload, matches)
    except OSError as error:
        _report(state, payload, error)
        # With no record of a pause its retry would be paused too, for ever.
        chosen = Ledger(state, payload).choose(matches, may_pause=False)
    if not chosen:
        return ""
    rules = [match.rule for match in chosen]
    if chosen[0].pauses:
        return replies.pause(wording.pause(rules))
    return replies.note(payload.event, wording.note(payload.event, rules))


def _claim(state: State, payload: Payload, matches: list[Match]) -> list[Match]:
    with state.lock():
        ledger = Ledger(state, payload)
        chosen = ledger.choose(matches)
        ledger.save()
        try:
            audit.record(state, payload, ledger.context, chosen)
        except OSError as error:
            _report(state, payload, error)
    return chosen


def _report(state: State, payload: Payload, error: OSError) -> None:
    from recall.events import faults

    faults.record(state, payload.event, error)
