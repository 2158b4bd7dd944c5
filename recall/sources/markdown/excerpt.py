"""The title of a lesson, and the short text that a note shows."""

import re

from recall.sources.markdown import titles
from recall.sources.markdown.entry import Entry, EntryPart, plain
from recall.sources.markdown.labels import REMEDIES, Field, field_named, opens_in_bold, split_label
from recall.sources.markdown.mentions import SPAN, Role
from recall.sources.markdown.outline import Section
from recall.sources.markdown.spans import mentions_in_block
from recall.sources.markdown.vocabulary import normalised, pattern
from recall.text.secrets import redact

EXCERPT_LENGTH, TITLE_LENGTH = 400, 120
_SENTENCE_END = re.compile(rf"{SPAN.pattern}|(?<!e\.g)(?<!i\.e)(?P<end>[.!?]\s+(?=[^a-z])|[。！？])")


def title_of(entry: Entry) -> str:
    if entry.heading and not (titles.is_bare_id(entry.heading) and entry.parts):
        time = titles.TIME.match(entry.heading)
        return _cut(plain(entry.heading[time.end() if time else 0 :] or entry.heading), TITLE_LENGTH)
    first = next(filter(_says_something, entry.parts), entry.parts[0])
    label, value = split_label(first.text)
    is_titled = label and opens_in_bold(first.text) and not field_named(label) and entry.blocks[0].kind != "row"
    text = label if is_titled else value if field_named(label) or entry.blocks[0].kind == "row" else first.text
    return _cut(_sentences(plain(text or first.text))[0], TITLE_LENGTH)


def governing_headings(section: Section, above: tuple[str, ...] = ()) -> dict[int, tuple[str, ...]]:
    """For the line of each heading, the headings that govern what is below it."""
    own = (*above, section.title) if _governs(section.title) else above
    found = {section.line: own}
    for child in section.children:
        found |= governing_headings(child, own)
    return found


def excerpt_of(entry: Entry, headings: tuple[str, ...] = ()) -> str:
    """What governs it, its heading and its body. Of a long body: the fix, and as much as fits of what went wrong."""
    title = title_of(entry) if entry.heading and not titles.is_bare_id(entry.heading) else ""
    passages = _passages([part for part in entry.parts if part.field is not Field.META] or entry.parts)
    body = " ".join(text for text, _ in passages)
    if len(body) > EXCERPT_LENGTH:
        body = _shortened(passages, needs_opening=not title)
    text = " — ".join(filter(None, [title, body])) or title_of(entry)
    above = dict.fromkeys([*headings, entry.parent if _governs(entry.parent) else "", entry.lead_in])
    above.pop(entry.heading, None)
    return " ".join([*(_as_an_opening(words) for words in above if words and text), text])


def _governs(heading: str) -> bool:
    """Under "Do NOT:" or "When deploying", an item means something else than alone. Under a topic it does not."""
    name = normalised(heading)
    if field_named(heading) is Field.WRONG or pattern("before", "wrong").search(name):
        return True
    return bool(name) and (heading.rstrip("*").endswith(":") or bool(pattern("text", "condition").match(name)))


def _as_an_opening(words: str) -> str:
    return _cut(redact(plain(words)).rstrip(":：. "), TITLE_LENGTH) + ":"


def _says_something(part: EntryPart) -> bool:
    """A title in bold does, even with nothing after it. A date, a number or a bare label does not."""
    text = part.value or ("" if part.field else titles.without_dates(part.text))
    return part.field is not Field.META and any(map(str.isalpha, text))


def _passages(parts: list[EntryPart]) -> list[tuple[str, Field | None]]:
    """Sentences and code blocks. A label that stands alone is joined to what follows it."""
    passages, label = [], ""
    for part in parts:
        text = _code(part) if part.is_code else plain(part.text)
        if not part.value and field_named(split_label(part.text)[0]):
            label = text + " "
        elif text:
            first, *rest = [text] if part.is_code else _sentences(text)
            field = part.field
            for sentence in (label + first, *rest):
                field = field_named(split_label(sentence)[0]) or field
                is_right_code = part.is_code and any(line.role is Role.RIGHT for line in mentions_in_block(part))
                passages.append((sentence, Field.FIX if is_right_code else field))
            label = ""
    return passages


def _code(part: EntryPart) -> str:
    right = [line.code for line in mentions_in_block(part) if line.role is Role.RIGHT]
    text = " ".join(" ".join(right).split() or part.text.split())
    label = "Right: " if right and part.field not in REMEDIES else ""
    return text and f"{label}`{_cut(text, EXCERPT_LENGTH // 2)}`"


def _shortened(passages: list[tuple[str, Field | None]], *, needs_opening: bool) -> str:
    texts = [text for text, _ in passages]
    remedies = [number for number, (_, field) in enumerate(passages) if field in REMEDIES]
    advice = [number for number, text in enumerate(texts) if _gives_advice(text)]
    with_code = [number for number, text in enumerate(texts) if "`" in text[1:-1]]
    fix = remedies or [number for number in advice if number in with_code] + advice
    essentials = list(dict.fromkeys([0, *fix[:1]])) if needs_opening or not fix else fix[:1]
    shown: dict[int, str] = {}
    for number in dict.fromkeys([*essentials, *fix[:3], *with_code[:1], *(fix if remedies else range(len(texts)))]):
        room = EXCERPT_LENGTH - sum(len(text) + 1 for text in shown.values())
        if number in essentials[:-1]:
            room -= min(len(texts[essentials[-1]]) + 1, room // 2)
        if len(texts[number]) <= room or number in essentials:
            shown[number] = _cut(texts[number], room)
    return " ".join(shown[number] for number in sorted(shown))


def _gives_advice(sentence: str) -> bool:
    return bool(pattern("before", "wrong", "contrast", "use", "right").search(SPAN.sub("", sentence).lower()))


def _sentences(text: str) -> list[str]:
    ends = [found.end() for found in _SENTENCE_END.finditer(text) if found["end"] and found.end() < len(text)]
    return [text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def _cut(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    start = text[: length - 2]
    return (start.rsplit(" ", 1)[0] if " " in start[-30:] else start) + " …"
