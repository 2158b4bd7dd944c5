"""Splits a log into its lessons, whatever its layout. Each section is one lesson, a list of them, or neither."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from recall.sources.markdown import titles
from recall.sources.markdown.entry import Entry
from recall.sources.markdown.fillers import awaits_its_first_lesson, is_about_upkeep, is_filler, is_index_line
from recall.sources.markdown.labels import REMEDIES, Field, opens_in_bold
from recall.sources.markdown.lists import Labels, bold_titled, listed_entries, records
from recall.sources.markdown.outline import Block, Section
from recall.sources.markdown.sections import Sections
from recall.sources.markdown.vocabulary import pattern


def log_entries(document: Section) -> list[Entry]:
    entries = [entry for entry in _Log(document).entries() if not is_filler(entry)]
    return [] if awaits_its_first_lesson(document, entries) else with_remedies(entries)


class _Log:
    """What one section leaves open is settled by the habits of the whole file."""

    def __init__(self, document: Section) -> None:
        self._labels, self._sections = Labels(document), Sections(document)
        titled = [each for each, _ in self._sections.with_parents if each.blocks and not self._is_collection(each)]
        topics = len(titled) - sum(map(self._is_plainly_one, titled))
        self._has_a_heading_each = 2 * topics < len(titled)
        # Among short topics above lists, a heading that happens to be long is a topic too.
        self._has_mostly_topics = topics >= 3
        formal = sum(map(self._is_formal, titled))
        self._has_forms = formal > 0
        self._follows_a_form = formal >= 2 and 3 * formal >= 2 * len(titled)

    def entries(self) -> Iterator[Entry]:
        for section, parent in self._sections.with_parents:
            blocks = [block for block in section.blocks if not is_index_line(block)]
            whole = Entry(section.line, section.title, blocks, parent)
            if not section.blocks:
                if self._is_a_lesson_in_its_title(section, parent):
                    yield whole
            elif section.is_folded:
                yield whole
            elif blocks and not self._is_aside(section):
                yield from (self._records_in if self._labels.are_fields(blocks) else self._entries_in)(section, whole)

    def _is_a_lesson_in_its_title(self, section: Section, parent: str) -> bool:
        if section.children or self._is_collection(section):
            return False
        is_a_sentence = titles.is_statement(section.title) and not titles.mentions_a_collection(section.title)
        return is_a_sentence or titles.has_id(section.title) or bool(titles.DATE.search(parent))

    def _records_in(self, section: Section, whole: Entry) -> list[Entry]:
        is_collection = self._is_collection(section)
        groups = [whole.blocks] if titles.has_id(section.title) else records(whole.blocks, self._labels, is_collection)
        has_remedy = any(part.field in REMEDIES for part in whole.parts)
        tells_a_lesson = has_remedy or (groups[1:] and any(part.field is Field.PROBLEM for part in whole.parts))
        if not tells_a_lesson and (section.children or (len(groups) == 1 and self._sections.is_front(section))):
            return []
        return (
            [Entry(group[0].line, "", group, section.title) for group in groups]
            if groups[1:] or is_collection
            else [whole]
        )

    def _entries_in(self, section: Section, whole: Entry) -> list[Entry]:
        is_front, is_collection = self._sections.is_front(section), self._is_collection(section)
        is_topic = self._has_a_heading_each and not is_front and _opens_with_prose(whole.blocks)
        listed = listed_entries(whole.blocks, section.title, with_paragraphs=is_collection and not is_topic)
        if listed and is_collection and 2 * sum(map(is_about_upkeep, listed)) > len(listed):
            return []
        if is_front:
            return [entry for entry in listed if not (section.children and _is_preamble(entry))]
        if is_collection:
            return listed or ([] if section.children or is_about_upkeep(whole) else [whole])
        if listed and not self._is_one(section):
            return listed
        is_an_introduction = section.children and not listed and all(block.kind != "code" for block in whole.blocks)
        return [] if is_an_introduction else [whole]

    def _is_one(self, section: Section) -> bool:
        """Whether a section with a list in it is one lesson, which the list only spells out."""
        blocks, is_statement = section.blocks, titles.is_statement(section.title)
        if blocks[0].kind == "row":
            return is_statement and not titles.has_id(section.title) and not any(map(_has_a_remedy, blocks))
        if titles.has_id(section.title):
            return True
        if bold_titled(blocks, words=4):
            return is_statement and _opens_with_prose(blocks)
        if bold_titled(blocks) and not _opens_with_prose(blocks):
            are_like_fields = self._has_forms or blocks[0].kind == "text"
            return is_statement if are_like_fields else titles.is_statement(titles.without_dates(section.title))
        return self._has_a_heading_each or (is_statement and not self._has_mostly_topics)

    def _is_plainly_one(self, section: Section) -> bool:
        blocks = section.blocks
        has_no_list = not any(block.kind in ("item", "row") for block in blocks) and not bold_titled(blocks)
        return (
            has_no_list or _opens_with_prose(blocks) or titles.is_statement(section.title) or self._is_formal(section)
        )

    def _is_formal(self, section: Section) -> bool:
        return section.is_folded or titles.has_id(section.title) or self._labels.are_fields(section.blocks)

    def _is_aside(self, section: Section) -> bool:
        """A chatty section, or a recap, among entries that all follow a form."""
        title = section.title
        if titles.is_numbered(title) or titles.is_dated(title) or self._is_formal(section):
            return False
        text, is_a_recap = _text_of(section.blocks), pattern("headings", "recap").search(title.lower())
        if not self._follows_a_form:
            return bool(is_a_recap) and self._has_forms and "`" not in text and not titles.is_statement(title)
        if is_a_recap:
            return "`" not in text
        warns = "`" in text and pattern("text", "warning").search(text)
        return not (
            warns or self._is_collection(section) or titles.is_statement(title) or titles.DATE.search(text[:24])
        )

    def _is_collection(self, section: Section) -> bool:
        return self._sections.is_front(section) or titles.is_collection(section.title)


def _opens_with_prose(blocks: list[Block]) -> bool:
    text = blocks[0].text
    is_lead_in = re.fullmatch(r"[^.。]*[:：]", text) and titles.length_in_words(text) < 10
    return blocks[0].kind == "code" or (blocks[0].kind == "text" and not is_lead_in and not opens_in_bold(text))


def _has_a_remedy(block: Block) -> bool:
    return any(child.field in REMEDIES for child in block.children)


def _is_preamble(entry: Entry) -> bool:
    """Above the first section, a list mostly says how the file is kept, or is its index."""
    text = _text_of(entry.blocks)
    if entry.blocks[0].kind == "row":
        return not _has_a_remedy(entry.blocks[0]) and "`" not in text
    is_advice = "`" in text or pattern("text", "warning").search(text) or titles.length_in_words(text) > 12
    is_advice = is_advice and entry.blocks[0].kind == "item"
    return not titles.DATE.match(text.lstrip("*[(")) and (not is_advice or is_about_upkeep(entry))


def _text_of(blocks: list[Block]) -> str:
    return " ".join(inner.text for block in blocks for inner in block.walk()).lower()


def with_remedies(entries: list[Entry]) -> list[Entry]:
    forms = list(map(_open_form, entries))
    endings = Counter(form[-1].label for form in forms if form)
    for *story, last in filter(None, forms):
        # Where only the last field has code, it is as likely to be the gotcha itself.
        if endings[last.label] > 1 and any("`" in block.text for block in story):
            last.field = Field.RULE
    return [replace(entry) if form else entry for entry, form in zip(entries, forms, strict=True)]  # Parts are cached.


def _open_form(entry: Entry) -> list[Block]:
    """Its labelled blocks, if none is known for a remedy and the last may be one. A `Pattern` is good or bad."""
    form = [inner for block in entry.blocks for inner in block.walk() if inner.label]
    while form and form[-1].field in (Field.META, Field.CONTEXT):
        form.pop()
    is_open = len(form) > 1 and all(block.field not in REMEDIES for block in form)
    return form if is_open and (not form[-1].field or form[-1].label == "pattern") else []
