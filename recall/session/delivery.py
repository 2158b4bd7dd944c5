"""Turns matches into a reply: dedup and the cap, then the audit log, then the words."""

from recall.hosts.claude_code import replies
from recall.hosts.claude_code.payloads import Payload
from recall.matching.match import Match
from recall.project.state import State
from recall.session import audit, wording
from recall.session.ledger import Ledger


def deliver(state: State, payload: Payload, matches: list[Match]) -> str:
    try:
        chosen, text = _claim(state, payload, matches)
    except OSError as error:
        _report(state, payload, error)
        # With no record of a pause its retry would be paused too, for ever.
        chosen = Ledger(state, payload).choose(matches, may_pause=False)
        text = _words(payload, chosen)
    if not chosen:
        return ""
    return replies.pause(text) if chosen[0].pauses else replies.note(payload.event, text)


def _claim(state: State, payload: Payload, matches: list[Match]) -> tuple[list[Match], str]:
    with state.lock():
        ledger = Ledger(state, payload)
        chosen = ledger.choose(matches)
        text = _words(payload, chosen)
        ledger.save()
        try:
            audit.record(state, payload, ledger.context, chosen, len(text))
            audit.record_follow_ups(state, payload, ledger.context, ledger.follow_ups)
        except OSError as error:
            _report(state, payload, error)
    return chosen, text


def _words(payload: Payload, chosen: list[Match]) -> str:
    rules = [match.rule for match in chosen]
    return wording.pause(rules) if chosen and chosen[0].pauses else wording.note(payload.event, rules)


def _report(state: State, payload: Payload, error: OSError) -> None:
    from recall.session import faults

    faults.record(state, payload.event, error)
