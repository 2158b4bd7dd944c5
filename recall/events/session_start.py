"""The start of a context: a session, what follows a compaction, or a subagent."""

from recall.events.tool_call import entered_projects
from recall.hosts import call_mark, host_named
from recall.hosts.base import SESSION_START, Event, Reply
from recall.matching.index import Index
from recall.project import Project, switches
from recall.project.state import SESSIONS, digest
from recall.session import card_text, cleanup, history_name, wording
from recall.session.faults import FAULTS, describe, recorded
from recall.session.indexes import current_index
from recall.session.ledger import Ledger

_ANNOUNCED_PINS = "announced-pins"
_PIN_LENGTH_SHOWN, _PINS_NAMED = 120, 3
_SECONDS_TO_BUILD = 3


def handle(project: Project, payload: Event) -> Reply:
    source = payload.source or ("startup" if payload.kind == SESSION_START else "subagent")
    if source in ("startup", "clear"):
        switches.remove(project, switches.UNTIL_NEXT_SESSION)
    index, unsaved = None, ""
    if not switches.off_files(project):
        index, unsaved = current_index(project, check_sources=source != "subagent", seconds=_SECONDS_TO_BUILD)
    try:
        fired = restart_context(project, payload, index, source)
    except OSError as error:
        fired, unsaved = [], describe(error)
    if fired is None or index is None or not index.enabled:
        return Reply()
    outage = card_text.refresh_team_copy(project, index.manifest())
    recap = wording.after_compaction(index.rules_of(fired))
    cards = _pins_and_hot_cards(project, payload, index, room=card_text.MAX_LENGTH - card_text.length(recap))
    text = "\n\n".join(filter(None, [cards.text, recap]))
    if source == "subagent":
        return Reply(text)
    cleanup.remove_old_state(project.state)
    troubles = [f"team memories are from the local copy: {outage}"] if outage else []
    if unsaved:
        troubles.append(f"{project.state.folder} cannot be written ({unsaved}), so notes repeat and none pauses")
    is_shown = source != "compact" and host_named(payload.host).tells_user
    return Reply(text, for_user=_status_line(project, payload, index, cards, troubles) if is_shown else "")


def restart_context(project: Project, event: Event, index: Index | None, source: str) -> list[str] | None:
    """Re-arm what the model has lost, and return the lessons to restate. None for the twin of an event."""
    with project.state.lock():
        ledger = Ledger(project.state, event)
        is_twin = ledger.is_twin(event, any_wiring=bool(event.prompt_id) and not ledger.shown)
        if not is_twin or source == "compact":
            _restart_history(project, event, index, source)
        if is_twin:
            return None
        # Calls that name no session share one ledger, which a new session must not inherit.
        is_lost = source in ("compact", "clear") or (source == "startup" and not event.session_id and ledger.fired)
        if is_lost:
            ledger.restart(keep_history=source == "compact")
        elif source not in ("resume", "fork"):
            ledger.cards, ledger.prompts = [], 0
        ledger.save()
    for other in entered_projects(project, event) if is_lost else ():
        other.state.remove(f"{SESSIONS}/{history_name(event)}")
    return ledger.fired if is_lost else []


def _restart_history(project: Project, event: Event, index: Index | None, source: str) -> None:
    if source not in ("startup", "clear", "compact"):
        return
    if index is None or not (index.enabled and index.keeps_history):
        project.state.remove(f"{SESSIONS}/{history_name(event)}")
        return
    from recall.session.history import History

    history = History(project.state, history_name(event))
    if source == "compact":
        history.forget_reads(event.agent_id)
    elif source == "startup" and history.turn == 1 and host_named(event.host).starts_late:
        history.watched_since = dict.fromkeys(history.watched_since, 0)
    else:
        history.begin(index.watches(), event.host)
    history.save()


def _pins_and_hot_cards(project: Project, event: Event, index: Index, room: int) -> card_text.Context:
    cards, manifest = card_text.NOTHING, index.manifest()
    with recorded(project.state, event.kind):
        with card_text.reader_for(project, manifest) as reader:
            cards = card_text.opening(reader, min(manifest["context_budget"], room))
        if cards.ids:
            with project.state.lock():
                ledger = Ledger(project.state, event)
                ledger.add_cards(cards.ids)
                ledger.save()
    return cards


def _status_line(project: Project, event: Event, index: Index, cards: card_text.Context, troubles: list[str]) -> str:
    manifest, waiting, news = index.manifest(), 0, []
    if cards.ids:
        news.append(f"{len(cards.ids)} {'memory' if len(cards.ids) == 1 else 'memories'} loaded")
    with recorded(project.state, event.kind), card_text.reader_for(project, manifest, "records") as reader:
        waiting = reader.count_records("proposal", "waiting")
        news += _new_pins(project, cards)
    troubles = troubles + manifest["problems"] + manifest["unwired"].get(event.host, [])
    if manifest["more_problems"]:
        troubles.append(f"{manifest['more_problems']} more problem(s)")
    if project.state.modified(FAULTS.name) > project.state.last_call(call_mark(event.host, SESSION_START)):
        troubles.append("a hook has had a fault since the last session began")
    if cards.pins_left_out:
        news.append(f"{cards.pins_left_out} pin(s) did not fit: see `recall memory review`")
    if waiting:
        news.append(f"{waiting} {'proposal waits' if waiting == 1 else 'proposals wait'}: run `recall review`")
    if not (len(index) or news or troubles):
        return ""
    count = f"recall: {len(index)} {'rule' if len(index) == 1 else 'rules'} active"
    return " ".join(" | ".join([count, *news, *troubles, *(["run `recall doctor`"] if troubles else [])]).split())


def _new_pins(project: Project, cards: card_text.Context) -> list[str]:
    """An agent can pin a card, which then opens every session. So the user hears of each pin once."""
    state = project.user_home.state
    announced = state.read(_ANNOUNCED_PINS).decode(errors="replace") if cards.pins else ""
    new = {mark: pin for pin in cards.pins if (mark := digest(pin.id, pin.content)) not in announced}
    if not new:
        return []
    try:
        state.append(_ANNOUNCED_PINS, "".join(f"{mark}\n" for mark in new).encode())
    except OSError:
        pass  # They are then named again, which is better than never.
    named = [f"“{wording.inert(pin.content, _PIN_LENGTH_SHOWN)}” ({pin.id})" for pin in new.values()][:_PINS_NAMED]
    more = f" and {len(new) - len(named)} more" if len(new) > len(named) else ""
    return [f"newly pinned: {', '.join(named)}{more}; `recall memory unpin ID` undoes that"]
