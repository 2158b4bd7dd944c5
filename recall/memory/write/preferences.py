"""A preference is active when the user has declared it, or has shown it in two separate decisions."""

from recall.memory.card import Card
from recall.memory.handle import Memory
from recall.memory.write.answers import SaveAnswer
from recall.memory.write.forms import RejectionError
from recall.memory.write.gate import confirmed, rewrite
from recall.problems import did_you_mean
from recall.text.json_data import JsonObject
from recall.text.similarity import differences, word_overlap

DECLARATION = "explicit_declaration"
OBSERVATIONS = ("approved_plan", "rejected_plan", "accepted_edit", "rejected_edit", "adjusted_edit", "undone_edit")
DECISIONS_NEEDED = 2
_SAME_SUBJECT = 0.7  # "Prefers tabs" and "Prefers spaces" overlap by 0.707.


def weigh_evidence(card: Card, fields: JsonObject, needs_evidence: bool) -> SaveAnswer | None:
    """Set the card's status by its evidence, or answer why it is ignored."""
    evidence = fields.get("preference_evidence_type") or ("" if needs_evidence else DECLARATION)
    if card.category != "preferences" or evidence == DECLARATION:
        return None
    if not evidence:
        remedy = f"If the user said so, save it again with the evidence type {DECLARATION}; else wait until they do."
        return SaveAnswer("ignored", remedy, reason="a preference needs evidence", category=card.category)
    if evidence not in OBSERVATIONS:
        raise RejectionError("the evidence type is unknown", did_you_mean(evidence, [DECLARATION, *OBSERVATIONS]))
    if not (card.preference_key and fields.get("decision_id")):
        reason = f"{evidence} counts only with a preference key and a decision id"
        return SaveAnswer("ignored", "Save it again with both.", reason=reason, category=card.category)
    card.status, card.decision_ids = "hypothesis", [fields["decision_id"]]
    return None


def reinforce(memory: Memory, card: Card) -> SaveAnswer | None:
    """Add the new card's evidence to the one that holds the same preference, if there is one."""
    if not card.preference_key:
        return None
    held = memory.store.cards(memory.scope_of(card)._replace(preference_key=card.preference_key), "newest")
    agreeing = (old for old in held if not _contradicts(old, card))
    # A declaration in new words is a card of its own, unless it settles a hypothesis.
    if not (old := next((old for old in agreeing if card.decision_ids or old.status == "hypothesis"), None)):
        return None
    decisions = list(dict.fromkeys([*old.decision_ids, *card.decision_ids]))
    added: JsonObject = {"decision_ids": decisions, "triggers": list(dict.fromkeys([*old.triggers, *card.triggers]))}
    # Words alone cannot tell a rewording from a change of mind, so the latest ones stand until it is active.
    if old.status == "hypothesis":
        added |= {"content": card.content, "summary": card.summary, "pinned": card.pinned or old.pinned}
    if card.decision_ids and old.status == "hypothesis" and len(decisions) < DECISIONS_NEEDED:
        advice = "It stays a hypothesis until another decision, with another id, shows the same."
        return SaveAnswer("updated_existing", advice, rewrite(memory, old, "evidence", **added))
    advice = "None: the preference is active."
    if differences(added.get("content", old.content), card.content).conflicts:
        advice = f"It counted as evidence for “{old.summary}”. If it says otherwise, supersede {old.id}."
    return SaveAnswer("updated_existing", advice, confirmed(memory, old, **added))


def _contradicts(old: Card, new: Card) -> bool:
    return differences(old.content, new.content).conflicts and word_overlap(old.content, new.content) >= _SAME_SUBJECT
