"""Markdown as a tree of sections and blocks. Comments are left out, and a `#` in a code fence is no heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from recall.sources.markdown.labels import Field, field_named, field_of, opens_in_bold, split_label
from recall.sources.markdown.vocabulary import normalised

_MAX_HEADING = 500
_PARSER = MarkdownIt().enable("table").disable(["inline", "text_join"])
# A code span is matched first, so that a comment inside one stays.
_COMMENT = re.compile(r"(`[^`\n]*`)|<!--.*?(?:-->|\Z)", re.S)
_STRUCK_OUT = re.compile(r"(`[^`\n]*`)|~~[^~]{1,2000}~~")
_SUMMARY = re.compile(r"<summary>(.{1,300}?)</summary>", re.S | re.I)
_CHECKBOX = re.compile(r"^\[[ xX]\]\s+")


@dataclass
class Block:
    kind: Literal["text", "item", "row", "code"]
    line: int
    text: str
    children: list["Block"] = field(default_factory=list)
    language: str = ""

    @cached_property
    def label(self) -> str:
        return "" if self.kind == "code" else normalised(split_label(self.text)[0])

    @cached_property
    def field(self) -> Field | None:
        return None if self.kind == "code" else field_of(self.text)

    def walk(self) -> Iterator["Block"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class Section:
    level: int
    line: int
    title: str
    blocks: list[Block] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)
    is_folded: bool = False
    """Whether its subsections were the fields of one lesson, and are now among its blocks."""

    def walk(self) -> Iterator["Section"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def flattened(self) -> list[Block]:
        """A section's blocks and those of its subsections, whose headings become labels."""
        blocks = list(self.blocks)
        for child in self.children:
            label = child.title if split_label(child.title)[0] else f"**{child.title}:**"
            blocks += [Block("text", child.line, label), *child.flattened()]
        return blocks


def outline(text: str) -> Section:
    open_sections = [Section(0, 1, "")]
    for node in SyntaxTreeNode(_PARSER.parse(text)).children:
        if not _is_heading(node):
            open_sections[-1].blocks += _blocks(node)
            continue
        section = Section(int(node.tag[1]), _line(node), _visible(node.children[0].content).strip()[:_MAX_HEADING])
        while open_sections[-1].level >= section.level:
            open_sections.pop()
        open_sections[-1].children.append(section)
        open_sections.append(section)
    return open_sections[0]


def _is_heading(node: SyntaxTreeNode) -> bool:
    """A `---` between entries, with no blank line above it, turns their last paragraph into a heading by accident."""
    if node.type != "heading":
        return False
    text = node.children[0].content
    return node.markup != "-" or not ("\n" in text or field_of(text) or text.endswith((".", "。")))


def _blocks(node: SyntaxTreeNode) -> list[Block]:
    if node.type in ("paragraph", "heading"):
        return _paragraph(node.children[0].content, _line(node))
    if node.type in ("fence", "code_block"):
        return [Block("code", _line(node), node.content, language=node.info.strip().lower().partition(" ")[0])]
    if node.type == "html_block":
        text = _SUMMARY.sub(r"**\1**", _visible(node.content))
        return _paragraph(re.sub(r"(`[^`\n]*`)|</?\w[^<>]*>", r"\1", text), _line(node))
    if node.type == "table":
        return _table(node)
    inner = [block for child in node.children for block in _blocks(child)]
    if node.type != "list_item" or not inner:
        return inner
    if inner[0].kind != "text":
        return [Block("item", _line(node), "", inner)]
    return [Block("item", _line(node), _CHECKBOX.sub("", inner[0].text), inner[1:])]


def _paragraph(text: str, first_line: int) -> list[Block]:
    """Fields are often written on lines of their own with no blank line between them."""
    runs: list[tuple[int, list[str]]] = []
    for number, line in enumerate(map(str.strip, _visible(text).split("\n")), first_line):
        if line and (not runs or _starts_a_field(line, runs[-1][1][0])):
            runs.append((number, [line]))
        elif line:
            runs[-1][1].append(line)
    return [Block("text", number, " ".join(lines)) for number, lines in runs]


def _starts_a_field(line: str, earlier: str) -> bool:
    label = split_label(line)[0]
    if field_of(line) or re.match(r"[•・●]|\[\d{4}-\d\d-\d\d\]\s|\[?\d{4}-\d\d-\d\d\]?\s*[:|—–-]", line):
        return True
    if opens_in_bold(line):
        return bool(re.search(r"[:：]", line[: len(label) + 12]))
    return 0 < len(label.split()) <= 3 and not label[0].islower() and bool(split_label(earlier)[0])


def _table(table: SyntaxTreeNode) -> list[Block]:
    """A row is a record with its labels in the header, unless the table is one record with its labels at the side."""
    (_, header), *rows = [
        (_line(row), [_visible(cell.children[0].content).replace("<br>", " ").strip() for cell in row.children])
        for part in table.children
        for row in part.children
    ]
    if len(header) == 2 and 2 * sum(bool(field_named(cells[0])) and "`" not in cells[0] for _, cells in rows) >= len(
        rows
    ):
        return [_cell(line, *cells) for line, cells in rows]
    return [
        Block("row", line, "", [_cell(line, name, cell) for name, cell in zip(header, cells, strict=True) if cell])
        for line, cells in rows
    ]


def _cell(line: int, name: str, text: str) -> Block:
    name = name.strip("*: ")
    return Block("text", line, f"**{name}:** {text}" if name else text)


def _visible(text: str) -> str:
    for hidden in (_COMMENT, _STRUCK_OUT) if "<!--" in text or "~~" in text else ():
        text = hidden.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return text


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] + 1 if node.map else 0


MAX_LINES, MAX_CHARACTERS = 5000, 400_000
_STARTS_OF_AN_ENTRY = (re.compile(r"## "), re.compile(r"#+ |[-*] |\d+\. "))


def without_middle(text: str) -> tuple[str, range]:
    """The text with the lines of its middle emptied if it is too long, and the numbers of those lines."""
    lines = text.split("\n")
    head, tail = _fitting_half(lines), len(lines) - _fitting_half(lines[::-1])
    if head >= tail:
        return text, range(0)
    fences = list(accumulate((line.lstrip().startswith("```") for line in lines), initial=0))
    head = _cut_among(range(head, head // 2, -1), lines, fences)
    tail = _cut_among(range(tail, (tail + len(lines)) // 2), lines, fences)
    return "\n".join([*lines[:head], *[""] * (tail - head), *lines[tail:]]), range(head + 1, tail + 1)


def _fitting_half(lines: list[str]) -> int:
    filled = characters = 0
    for number, line in enumerate(lines):
        filled, characters = filled + bool(line.strip()), characters + len(line) + 1
        if filled > MAX_LINES // 2 or characters > MAX_CHARACTERS // 2:
            return number
    return len(lines)


def _cut_among(numbers: range, lines: list[str], fences: list[int]) -> int:
    """Between two entries and outside any code block, if there is such a place."""
    places = (at for start in _STARTS_OF_AN_ENTRY for at in numbers if not fences[at] % 2 and start.match(lines[at]))
    return next(places, numbers.start)
