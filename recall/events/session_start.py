"""The start of a context: a session, what follows a compaction, or a subagent."""

from recall.events.indexes import current_index
from recall.hosts.claude_code import replies
from recall.hosts.claude_code.payloads import Payload
from recall.matching.index import Index
from recall.project.homes import Project
from recall.project.state import State
from recall.session import card_text, cleanup, switches, wording
from recall.session.faults import FAULTS, describe, recorded
from recall.session.ledger import CardLedger


def handle(project: Project, payload: Payload) -> str:
    source = payload.source or ("startup" if payload.event == "SessionStart" else "subagent")
    if source in ("startup", "clear"):
        switches.remove(project, switches.UNTIL_NEXT_SESSION)
    try:
        with project.state.lock():
            if not CardLedger(project.state, payload).claim_opening(source):
                return ""
            fired, unwritable = _rearm(project.state, payload, source), ""
    except OSError as error:
        fired, unwritable = [], describe(error)
    if switches.off_files(project):
        return ""
    index, unsaved = current_index(project, check_sources=source != "subagent")
    if not index.enabled:
        return ""
    outage = card_text.refresh_team_copy(project, index.manifest())
    recap = wording.after_compaction(index.rules_of(fired))
    cards = _pins_and_hot_cards(project, payload, index, room=card_text.MAX_LENGTH - card_text.length(recap))
    text = "\n\n".join(filter(None, [cards.text, recap]))
    if source == "subagent":
        return text and replies.note(payload.event, text)
    cleanup.remove_old_state(project.state)
    troubles = [f"team memories are from the local copy: {outage}"] * bool(outage)
    if cause := unwritable or unsaved:
        troubles.append(f"{project.state.folder} cannot be written ({cause}), so notes repeat and none pauses")
    return replies.session_start(text, "" if source == "compact" else _status_line(project, index, cards, troubles))


def _rearm(state: State, payload: Payload, source: str) -> list[str]:
    """Start a new context where the model has lost the old one, and return the lessons to restate."""
    # Calls that name no session share one ledger, which a new session must not inherit.
    if source not in ("compact", "clear") and (source != "startup" or payload.session_id):
        return []
    from recall.session.ledger import Ledger

    ledger = Ledger(state, payload)
    if (source == "startup" and not ledger.fired) or not ledger.restart(keep_history=source == "compact"):
        return []
    ledger.save()
    return ledger.fired


def _pins_and_hot_cards(project: Project, payload: Payload, index: Index, room: int) -> card_text.Context:
    cards, manifest = card_text.NOTHING, index.manifest()
    with recorded(project.state, payload.event):
        with card_text.reader_for(project, manifest) as reader:
            cards = card_text.opening(reader, min(manifest["context_budget"], room))
        if cards.ids:
            with project.state.lock():
                CardLedger(project.state, payload).add_told(cards.ids)
    return cards


def _status_line(project: Project, index: Index, cards: card_text.Context, troubles: list[str]) -> str:
    manifest, waiting = index.manifest(), 0
    with recorded(project.state, "SessionStart"), card_text.reader_for(project, manifest, "notebook") as reader:
        waiting = reader.count_records("proposal", "waiting")
    troubles = troubles + manifest["problems"]
    if manifest["more_problems"]:
        troubles.append(f"{manifest['more_problems']} more problem(s)")
    if project.state.modified(FAULTS.name) > project.state.last_call("SessionStart"):
        troubles.append("a hook has had a fault since the last session began")
    news = [f"{len(cards.ids)} {'memory' if len(cards.ids) == 1 else 'memories'} loaded"] * bool(cards.ids)
    if cards.pins_left_out:
        news.append(f"{cards.pins_left_out} pin(s) did not fit: see `recall memory review`")
    if waiting:
        news.append(f"{waiting} {'proposal waits' if waiting == 1 else 'proposals wait'}: run `recall review`")
    if not (len(index) or news or troubles):
        return ""
    count = f"recall: {len(index)} rule{'s' * (len(index) != 1)} active"
    return " ".join(" | ".join([count, *news, *troubles, *["run `recall doctor`"] * bool(troubles)]).split())
