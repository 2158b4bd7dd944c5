from recall import learning
from recall.memory import conflicts
from recall.text.similarity import differences
from recall.ui.visit import Done, Page, Visit


def waiting(visit: Visit) -> Page:
    with visit.memory() as memory:
        pairs = conflicts.conflicts(memory)
    values = {"proposals": learning.list_proposals(visit.project), "conflicts": visit.paged(pairs)}
    return Page("review.html", {**values, "conflict_count": len(pairs), "marked": _marked})


def learn(visit: Visit) -> Done:
    learned = learning.learn(visit.project)
    return Done(f"Read {learned.transcripts} transcript(s), and found {learned.new} new proposal(s).")


def accept(visit: Visit) -> Done:
    edits = visit.given(*learning.EDITABLE)
    accepted = learning.accept(visit.project, visit["id"], edits if visit["pattern"] else visit.given("rule"))
    return Done(f"Accepted as a row of {accepted.file}." if accepted.file else "Accepted as a pinned memory.")


def reject(visit: Visit) -> Done:
    learning.reject(visit.project, visit["id"])
    return Done("Rejected. It will not be proposed again.")


def settle(visit: Visit) -> Done:
    with visit.memory() as memory:
        kept = conflicts.settle(memory, visit["older"], visit["newer"], visit["keep"])
    return Done("Kept both." if visit["keep"] == "both" else f"Kept {kept.id}. The other is superseded, and on record.")


def _marked(text: str, other: str) -> list[tuple[str, bool]]:
    """Each word of the text, and whether the other text lacks it."""
    own = {word.lower() for word in differences(text, other).only_stored}
    return [(word, word.strip(".,;:!?()`'\"").lower() in own) for word in text.split()]
