"""Memories as text for the model: whole cards, quoted, within a budget. Hooks and the MCP server share it."""

from recall.memory.store.reader import CardPreview, CardReader
from recall.project import Project
from recall.session.wording import inert

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The host moves context past 10,000 characters to a file.
MAX_LENGTH = 9800
_LONGEST_CARD = 600
_PINS = "RECALL — pinned directives, which hold for the whole session:"
_HOT = "RECALL — recently useful memories:"
_RELATED = "RECALL — memories that may bear on this request:"
_LEFT_OUT = "({} more pins did not fit in the budget. `recall memory review` names some to unpin.)"


class Context:
    def __init__(self, text: str, ids: list[str], pins_left_out: int = 0) -> None:
        self.text, self.ids, self.pins_left_out = text, ids, pins_left_out
        self.pins: list[CardPreview] = []


NOTHING = Context("", [])


def reader_for(project: Project, manifest: "dict[str, Any]", file: str = "cards") -> CardReader:
    return CardReader(manifest["files"][file], project.root, manifest["keys"])


def refresh_team_copy(project: Project, manifest: "dict[str, Any]") -> str:
    """In the background, if there is a team's store. Returns why the last try failed."""
    files = manifest["files"]
    if files["cards"] == files["records"]:
        return ""
    from recall.memory.team.refresh import last_failure, refresh_soon

    failure = last_failure(files["cards"])
    refresh_soon(project, files["cards"])
    return failure


def opening(reader: CardReader, budget: int) -> Context:
    """The pins, then as many hot cards as fit."""
    pins = pins_again(reader, budget)
    hot = NOTHING if pins.pins_left_out else _fitted(_HOT, reader.hot_cards(), budget - length(pins.text) - 2)
    context = Context("\n\n".join(filter(None, [pins.text, hot.text])), pins.ids + hot.ids, pins.pins_left_out)
    context.pins = [pin for pin in reader.pins() if pin.id in pins.ids] if pins.ids else []
    return context


def pins_again(reader: CardReader, budget: int) -> Context:
    pins = reader.pins()
    fitted = _fitted(_PINS, pins, budget)
    if len(fitted.ids) == len(pins):
        return fitted
    fitted = _fitted(_PINS, pins, budget - len(_LEFT_OUT.format(len(pins))) - 1)
    left_out = len(pins) - len(fitted.ids)
    text = f"{fitted.text}\n{_LEFT_OUT.format(left_out)}".lstrip()
    return Context(text if length(text) <= budget else "", fitted.ids, left_out)


def related(cards: list[CardPreview], budget: int) -> Context:
    return _fitted(_RELATED, cards, budget)


def length(text: str) -> int:
    """As the host counts, for which an emoji is two."""
    return len(text) if text.isascii() else len(text) + sum(letter > "\uffff" for letter in text)


def _fitted(heading: str, cards: list[CardPreview], budget: int) -> Context:
    lines, ids, room = [heading], [], budget - len(heading)
    for card in cards:
        text = card.content if card.pinned or len(card.content) <= _LONGEST_CARD else card.summary
        if len(text) < room and (line := _line(card, text)) and length(line) < room:
            lines.append(line)
            ids.append(card.id)
            room -= length(line) + 1
    return Context("\n".join(lines), ids) if ids else NOTHING


def _line(card: CardPreview, text: str) -> str:
    """Nothing for a stale card, unless it is a pin, which its owner would miss."""
    status = card.status()
    if status == "stale" and not card.pinned:
        return ""
    labels = [card.id, "" if status == "active" else status, "" if text == card.content else "in summary"]
    if card.pinned and card.rival:
        labels.append(f"the newer memory {card.rival} may contradict it")
    return f"- “{inert(' '.join(text.split()), MAX_LENGTH)}” ({', '.join(filter(None, labels))})"
