"""The statements of an instruction file that name a wrong way. The rest the agent has read already."""

from collections.abc import Iterator
from itertools import zip_longest

from recall.sources.markdown.entry import Entry, fields_along
from recall.sources.markdown.fillers import is_index_line
from recall.sources.markdown.labels import Field, field_named
from recall.sources.markdown.lists import leads_in
from recall.sources.markdown.mentions import Role
from recall.sources.markdown.outline import Block, Section
from recall.sources.markdown.spans import mentions_of


def wrong_way_statements(document: Section) -> list[Entry]:
    return [entry for section in document.walk() for entry in _in_section(section)]


def _in_section(section: Section) -> Iterator[Entry]:
    """A wrong way in a heading or in a code block is explained by the paragraphs around it."""
    says_wrong = field_named(section.title) is Field.WRONG
    field = Field.WRONG if says_wrong and "before" not in section.title.lower() else None
    prose = [block for block in section.blocks if block.kind in ("text", "code")]
    whole = Entry(section.line, section.title, prose, field=field)
    is_one = _names_a_wrong_way(Entry(0, section.title, [])) or any(
        mention.language and mention.role is Role.WRONG for mention in mentions_of(whole)
    )
    if is_one and not prose:
        yield Entry(section.line, section.title, section.blocks, field=field)
        return
    if is_one:
        yield whole
    yield from _in_blocks(section.blocks, section.title, field, only_items=is_one)


def _in_blocks(
    blocks: list[Block], heading: str, outer: Field | None, above: str = "", *, only_items: bool = False
) -> Iterator[Entry]:
    """`above` is what leads in to all of the blocks."""
    opening = ""
    for (block, field), following in zip_longest(fields_along(blocks, outer), blocks[1:]):
        # A label such as "Never:" holds for the paragraphs below it too.
        lead_in = f"{above} {opening}".strip() if block.kind != "text" or not block.label else above
        if block.kind == "text" and (block.label or field is not Field.WRONG):
            opening = block.text if leads_in(block) else ""
        if block.kind == "code" or (only_items and block.kind == "text") or is_index_line(block):
            continue
        field = field if field is Field.WRONG else None
        lists = [child for child in block.children if child.kind == "item"]
        own = Block(block.kind, block.line, block.text, [child for child in block.children if child.kind != "item"])
        example = [following] if following and following.kind == "code" and block.text.endswith((":", "：")) else []
        is_governed = block.kind != "text" or field is Field.WRONG
        entry = Entry(block.line, "", [own, *example], heading, field, lead_in if is_governed else above)
        if _names_a_wrong_way(entry):
            yield entry
        opens_its_list = leads_in(block) or block.field is Field.WRONG
        yield from _in_blocks(lists, heading, field, f"{lead_in} {block.text}".strip() if opens_its_list else lead_in)


def _names_a_wrong_way(entry: Entry) -> bool:
    return any(mention.role is Role.WRONG for mention in mentions_of(entry))
