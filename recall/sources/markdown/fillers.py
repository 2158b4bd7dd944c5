"""Tells a lesson from what only looks like one: a template, a "none yet", or a line of an index."""

import re

from recall.sources.markdown.entry import Entry, EntryPart, plain
from recall.sources.markdown.labels import Field, split_label
from recall.sources.markdown.outline import Block, Section
from recall.sources.markdown.titles import TIME, is_dated, is_numbered, is_statement, length_in_words, without_dates
from recall.sources.markdown.vocabulary import normalised, pattern, phrases

_BLANK_DATE = re.compile(
    r"^\W*(?:\w+\W{1,4})?(?:YYYY|AAAA|JJJJ|ГГГГ|DD[-/.]MM)|-(?:XXX|NNN)\b|^\W*(?:date|日期)[\]>}]", re.I
)
_SLOT = re.compile(r"\[[^\[\]]*\](?!\()|<[^<>]*>|\{+[^{}]*\}+|^\W*[(（][^()]*[)）]\W*$|\.\.\.|…")
_FILE = r"(?:\[[^\]]+\]\((?!\w+://)[^)]*(?:\.mdc?|#)[^)]*\)|\[\[[^\]]+\]\]|`?[\w./@-]+\.mdc?`?)"
_INDEX_LINE = re.compile(rf"[\W\d]{{0,6}}?{_FILE}(?:\s*[/,]\s*{_FILE})*\**\s*(?:$|[—–:：(→-])")
_LINK_TO_A_NOTE = re.compile(r"\]\((?!\w+://)[^)]*\.md[)#]|(?:see|→|->|details:)\s+`?[\w/-]+\.md\b", re.I)


def is_filler(entry: Entry) -> bool:
    if _is_blank_title(entry.heading) or any(_BLANK_DATE.search(part.text) for part in entry.parts[:2]):
        return True
    said = [part for part in entry.parts if part.field is not Field.META]
    if not said or TIME.match(entry.heading):
        return not entry.heading
    if _only_describes_entries(entry.heading, said):
        return True
    blank = sum(map(_is_blank, said))
    slots = sum(_is_blank(part) and bool(part.value) for part in said)
    return blank == len(said) or slots > 2 * (len(said) - blank)


def is_index_line(block: Block) -> bool:
    """A link to a heading or to another file with at most a description after it, or a row of a legend."""
    if block.kind == "row":
        if len(block.children) == 2 and block.children[1].label in ("meaning", "definition", "purpose"):
            return True
        return any(re.match(r"\[[^\]]+\]\((#|[^):]*\.md)", split_label(cell.text)[1]) for cell in block.children[:2])
    found = _INDEX_LINE.match(block.text)
    return bool(found) and not ("](" not in block.text and pattern("before", "wrong").search(block.text.lower()))


def is_about_upkeep(entry: Entry) -> bool:
    text = " ".join(part.text for part in entry.parts).lower()
    return len(text) < 200 and not is_dated(text) and bool(pattern("text", "upkeep").search(text))


def awaits_its_first_lesson(document: Section, entries: list[Entry]) -> bool:
    """The file ends on an empty section, and what is above that has no code or date and tells how the log is kept."""
    *_, last = document.walk()
    texts = [text for entry in entries for text in (entry.parent, entry.heading, *(part.text for part in entry.parts))]
    if any("`" in text or is_dated(text) for text in texts) or len({entry.parent for entry in entries}) > 1:
        return False
    return is_filler(Entry(last.line, "", last.blocks)) and any(map(is_about_upkeep, entries))


def points_to_a_note(entry: Entry) -> bool:
    return not entry.heading and any(_LINK_TO_A_NOTE.search(part.text) for part in entry.parts)


def _only_describes_entries(heading: str, parts: list[EntryPart]) -> bool:
    """A sample of the format, or a topic with one line on what it is for."""
    if any(part.language in ("markdown", "md") for part in parts):
        return not is_numbered(heading) and all(part.is_code or part.text.endswith(":") for part in parts)
    text = parts[0].text
    is_one_line = len(parts) == 1 and len(text) < 100 and "`" not in text and parts[0].field is None
    is_a_topic = bool(heading) and not is_statement(heading) and not is_numbered(heading)
    return is_one_line and is_a_topic and bool(pattern("text", "holdings").search(text.lower()))


def _is_blank_title(title: str) -> bool:
    if _BLANK_DATE.search(title):
        return True
    name = without_dates(title)
    has_only_slots = (
        bool(_SLOT.search(name)) and not re.search(r"[^\W_]", _SLOT.sub("", name)) and not re.search(r"\d", title)
    )
    return has_only_slots or normalised(name) in phrases("text", "placeholder") - {"lesson", "mistake", "rule", "fix"}


def _is_blank(part: EntryPart) -> bool:
    if part.is_code:
        return False
    label, value = split_label(part.text)
    if not value:
        return length_in_words(label) < 4 or part.field is not None
    words = plain(value).lower()
    if not re.search(r"[^\W\d_]", _SLOT.sub("", words)) or normalised(words) in phrases("text", "placeholder"):
        return True
    is_a_remark = re.fullmatch(r"_[^_]+_\.?|\*[^*]+\*\.?", part.text) or pattern("text", "nothing_here").search(words)
    if is_a_remark and part.field is None and "`" not in words and len(words) < 150:
        return True
    opening = pattern("text", "nothing_yet").match(words.lstrip("*_(（[ "))
    if not opening or part.field is not None:
        return False
    rest = words.lstrip("*_(（[ ")[opening.end() :]
    return not re.match(r"\s*\w", rest) or ("`" not in rest and (" " in opening[0] or len(rest) < 20))
