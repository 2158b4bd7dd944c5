"""Lessons that have no heading of their own: list items, rows, paragraphs, and runs of labelled fields."""

import re
from collections import Counter
from itertools import pairwise

from recall.sources.markdown import titles
from recall.sources.markdown.entry import Entry
from recall.sources.markdown.labels import Field, field_named, opens_in_bold, split_label
from recall.sources.markdown.outline import Block, Section
from recall.sources.markdown.vocabulary import normalised, pattern

_OPENS_WITH_ADVICE = re.compile(r"(when|before|after|if|never|always|do not|don't) ")


class Labels:
    """The labels of one file's fields: those in the vocabulary, and those that come back in entry after entry."""

    def __init__(self, document: Section) -> None:
        runs = [section.blocks for section in document.walk()]
        runs += [block.children for blocks in runs for block in blocks if block.kind == "item"]
        labels = [{block.label for block in blocks if _could_be_a_field(block)} for blocks in runs]
        counts = Counter(label for found in labels if len(found) > 1 for label in found)
        self._repeated = {label for label, count in counts.items() if count > 1}
        self._repeated.update(label for blocks in runs for label in _cycle(blocks))

    def is_field(self, block: Block) -> bool:
        return bool(field_named(block.label)) or block.label in self._repeated

    def are_fields(self, blocks: list[Block]) -> bool:
        """Whether the blocks fill in a form, rather than list things of which a few have a label."""
        fields = [block for block in blocks if self.is_field(block)]
        if all(block.field in (Field.META, Field.CONTEXT) and not block.children for block in fields):
            return len(fields) > 1 and len(fields) == len(blocks)
        if any(block.kind == "text" and block.field is not Field.META for block in fields):
            return not bold_titled(
                [block for block in blocks if block.kind == "text" and not self.is_field(block)], words=4
            )
        return 2 * len(fields) >= sum(block.kind == "item" for block in blocks)


def records(blocks: list[Block], labels: Labels, in_a_collection: bool) -> list[list[Block]]:
    """A new record starts where the first label comes back, or at the title just above that."""
    counts = Counter(block.label for block in blocks if labels.is_field(block))
    fields = [block for block in blocks if labels.is_field(block)]
    opener = next(
        block for block in fields if counts[block.label] > 1 or block.field is not Field.META or block is fields[-1]
    )
    is_a_second_example = opener.field in (Field.WRONG, Field.FIX) or sum(count > 1 for count in counts.values()) < 2
    if is_a_second_example and not in_a_collection and len(counts) > 1:
        return [blocks]
    starts = [number for number, block in enumerate(blocks) if block.label == opener.label]
    if all(start and blocks[start - 1].kind != "code" and not labels.is_field(blocks[start - 1]) for start in starts):
        starts = [start - 1 for start in starts]
    if len(starts) == 1:
        return [blocks]
    return [blocks[start:end] for start, end in pairwise([*starts, len(blocks)])]


def listed_entries(blocks: list[Block], parent: str, *, with_paragraphs: bool) -> list[Entry]:
    """One entry for each item, row or titled paragraph, with the code and the fields that follow it."""
    has_titles = bold_titled([block for block in blocks if block.kind == "text" and not block.field])
    has_list = any(block.kind in ("item", "row") for block in blocks)
    entries: list[Entry] = []
    is_under_a_title, lead_in = False, ""
    for block in _without_sample(blocks):
        if block.kind == "text":
            lead_in = block.text if leads_in(block) else ""
        if _is_a_group(block):
            entries += listed_entries(block.children, block.text, with_paragraphs=False)
        elif block.kind == "text" and _starts_a_lesson(block, has_titles, with_paragraphs and not has_list):
            entries.append(Entry(block.line, "", [block], parent))
            is_under_a_title = titles.length_in_words(titles.without_dates(block.text)) >= 4 or not has_list
        elif block.kind in ("item", "row") and not is_under_a_title:
            entries.append(Entry(block.line, "", [block], parent, lead_in=lead_in))
        elif entries and (is_under_a_title or block.kind == "code" or block.field):
            entries[-1].blocks.append(block)
    return [entry for entry in entries if not _is_a_caption(entry)]


def leads_in(block: Block) -> bool:
    """Whether the list below the block only completes it."""
    is_a_bare_ban = block.field is Field.WRONG and not split_label(block.text)[1]
    return is_a_bare_ban or block.text.rstrip("*_ ").endswith((":", "："))


def bold_titled(blocks: list[Block], words: int = 1) -> bool:
    """Whether several of the blocks, and most of those of their kind, open with a title in bold."""
    for kind in ("item", "text"):
        alike = [block for block in blocks if block.kind == kind]
        titled = [block for block in alike if opens_in_bold(block.text) and not field_named(block.label)]
        long_enough = sum(titles.length_in_words(block.label) >= words for block in titled)
        if (
            len(titled) > 1
            and 2 * long_enough >= len(titled)
            and (3 if kind == "text" else 2) * len(titled) >= len(alike)
        ):
            return True
    return False


def _without_sample(blocks: list[Block]) -> list[Block]:
    """A first item under `Example:` shows the format. Those after it were appended."""
    first = next((number for number, block in enumerate(blocks) if block.kind == "item"), 0)
    is_a_sample = first and re.fullmatch(
        r"(example|sample|format|template)( entry)?", normalised(blocks[first - 1].text)
    )
    return blocks[:first] + blocks[first + 1 :] if is_a_sample else blocks


def _starts_a_lesson(block: Block, has_titles: bool, may_be_plain: bool) -> bool:
    if block.field:
        return False
    if re.match(r"[•・●]", block.text) or titles.DATE.match(block.text.lstrip("*[(")):
        return True
    text = block.text.lower()
    is_specific = pattern("text", "warning").search(text) if "`" in text else _OPENS_WITH_ADVICE.match(text)
    is_advice = is_specific and not pattern("text", "upkeep", "holdings").search(text) and not text.endswith(":")
    if opens_in_bold(block.text):
        return has_titles or (may_be_plain and bool(is_advice))
    return may_be_plain and not has_titles and bool(is_advice)


def _is_a_group(block: Block) -> bool:
    """An item that is only a date or a topic, above the lessons that belong to it."""
    items = [child for child in block.children if child.kind == "item"]
    if block.kind != "item" or not items or any(child.field for child in block.children):
        return False
    return "`" not in block.text and titles.length_in_words(titles.without_dates(block.text).strip("*:[] ")) <= 2


def _is_a_caption(entry: Entry) -> bool:
    first = entry.blocks[0]
    is_short = titles.length_in_words(titles.without_dates(first.text)) < 2 and "`" not in first.text
    return len(entry.parts) == 1 and first.kind != "row" and is_short


def _cycle(blocks: list[Block]) -> list[str]:
    """The labels of the blocks, if they go round and round in one order."""
    labels = [block.label for block in blocks if _could_be_a_field(block)]
    period = len(set(labels))
    return labels if 1 < period <= len(labels) / 2 and labels[period:] == labels[:-period] else []


def _could_be_a_field(block: Block) -> bool:
    label = split_label(block.text)[0]
    return any(map(str.isalpha, block.label)) and titles.length_in_words(label) <= 5 and "`" not in label
