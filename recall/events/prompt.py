"""A prompt: its rules, as for any call; then the cards that bear on it, and now and then the pins again."""

import os

from recall.events import tool_call
from recall.hosts.base import Event, Reply
from recall.project import Project, switches
from recall.project.state import State, digest
from recall.session.faults import recorded
from recall.session.indexes import last_good_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from recall.memory.store.reader import CardPreview


def handle(project: Project, payload: Event) -> Reply:
    reply = tool_call.handle(project, payload)
    if not payload.text or switches.off_files(project) or not (index := last_good_index(project)).enabled:
        return reply
    manifest = index.manifest()
    files = manifest["files"]
    if files["cards"] != files["records"] or os.path.exists(files["cards"]):
        with recorded(project.state, payload.kind):
            return Reply(_with_cards(reply.note, project, payload, manifest))
    return reply


def _with_cards(note: str, project: Project, event: Event, manifest: "dict[str, Any]") -> str:
    from recall.memory.retrieval.relevance import relevant_cards
    from recall.session import card_text
    from recall.session.ledger import Ledger

    card_text.refresh_team_copy(project, manifest)
    parts, most = [note], manifest["cards_per_prompt"]
    with card_text.reader_for(project, manifest) as reader:
        relevant = relevant_cards(reader, event.text) if most else []
        with project.state.lock():
            ledger = Ledger(project.state, event)
            if ledger.is_twin(event, "cards"):
                return note
            ledger.prompts += 1
            if manifest["pin_every"] and ledger.prompts % manifest["pin_every"] == 0:
                room = card_text.MAX_LENGTH - card_text.length(note)
                parts.append(card_text.pins_again(reader, min(manifest["context_budget"], room)).text)
            told = "".join(parts)
            fresh = [card for card in relevant[:most] if card.id not in ledger.cards and card.id not in told]
            cards = card_text.related(fresh, card_text.MAX_LENGTH - card_text.length(told))
            ledger.add_cards(cards.ids + [card.id for card in relevant if card.id in told])
            ledger.save()
            _log(project.state, event, ledger.context, [card for card in fresh if card.id in cards.ids])
    return "\n\n".join(filter(None, [*parts, cards.text]))


def _log(state: State, event: Event, context: int, cards: "list[CardPreview]") -> None:
    from recall.matching.match import Match
    from recall.matching.rule import Rule, card_source
    from recall.session import audit

    rules = [
        Rule("", card.category, card_source(card.id), card.content, id=card.id, lesson=digest(card.id)[:12])
        for card in cards
    ]
    audit.record(state, event, context, [Match(rule, "prompt", "", False) for rule in rules])
