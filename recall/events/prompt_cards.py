"""Adds memories to the reply to a prompt."""

from recall.hosts.claude_code import replies
from recall.hosts.claude_code.payloads import Payload
from recall.memory.retrieval.relevance import relevant_cards
from recall.memory.store.reader import CardPreview
from recall.project.homes import Project
from recall.project.state import State, digest
from recall.session import card_text
from recall.session.ledger import CardLedger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def with_cards(reply: str, prompt: str, project: Project, payload: Payload, manifest: "dict[str, Any]") -> str:
    card_text.refresh_team_copy(project, manifest)
    parts, most = [replies.text_of_note(reply)], manifest["cards_per_prompt"]
    with card_text.reader_for(project, manifest) as reader:
        relevant = relevant_cards(reader, prompt) if most else []
        with project.state.lock():
            ledger = CardLedger(project.state, payload)
            if not ledger.count_prompt():
                return reply
            if manifest["pin_every"] and ledger.prompts % manifest["pin_every"] == 0:
                room = card_text.MAX_LENGTH - card_text.length(parts[0])
                parts.append(card_text.pins_again(reader, min(manifest["context_budget"], room)).text)
            told = "".join(parts)
            fresh = [card for card in relevant[:most] if card.id not in ledger.told and card.id not in told]
            cards = card_text.related(fresh, card_text.MAX_LENGTH - card_text.length(told))
            ledger.add_told(cards.ids + [card.id for card in relevant if card.id in told])
            _log(project.state, payload, [card for card in fresh if card.id in cards.ids])
    text = "\n\n".join(filter(None, [*parts, cards.text]))
    return text and replies.note(payload.event, text)


def _log(state: State, payload: Payload, cards: list[CardPreview]) -> None:
    if not cards:
        return
    from recall.matching.match import Match
    from recall.matching.rule import Rule, card_source
    from recall.session import audit
    from recall.session.ledger import Ledger

    rules = [
        Rule("", card.category, card_source(card.id), card.content, id=card.id, lesson=digest(card.id)[:12])
        for card in cards
    ]
    audit.record(state, payload, Ledger(state, payload).context, [Match(rule, "prompt", "", False) for rule in rules])
