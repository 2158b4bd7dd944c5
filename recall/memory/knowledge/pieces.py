"""Cuts a document at its headings, and a long section at its paragraphs."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from recall.sources.front_matter import split_front_matter

_PARSER = MarkdownIt().disable(["inline", "text_join"])
_UNDERLINE = re.compile(r"""([=\-~^"'`#*+])\1{2,}\s*""")


class Heading(NamedTuple):
    row: int
    """Counted from 0."""
    level: int
    title: str


def headings_of(name: str, lines: list[str]) -> list[Heading]:
    find = _FINDERS.get(os.path.splitext(name)[1].lower())
    return list(find(lines)) if find else []


def _markdown(lines: list[str]) -> Iterator[Heading]:
    # The closing dashes of front matter would underline its last field.
    document = split_front_matter("\n".join(lines))
    for token, inline in pairwise(_PARSER.parse(document.body)):
        if token.type == "heading_open" and token.map and not token.level:
            yield Heading(token.map[0] + document.body_first_line - 1, int(token.tag[1]), inline.content)


def _underlined(lines: list[str]) -> Iterator[Heading]:
    """As in reStructuredText, each new style of underline is one level deeper."""
    levels: dict[tuple[str, bool], int] = {}
    for row, (above, title, below) in enumerate(zip(["", *lines], lines, lines[1:], strict=False)):
        has_overline = above == below
        is_title = title.strip() and not _UNDERLINE.fullmatch(title) and (has_overline or not above.strip())
        if is_title and _UNDERLINE.fullmatch(below):
            yield Heading(row - has_overline, levels.setdefault((below[0], has_overline), len(levels)), title.strip())


def _prefixed(mark: str) -> Callable[[list[str]], Iterator[Heading]]:
    def find(lines: list[str]) -> Iterator[Heading]:
        for row, line in enumerate(lines):
            marks, _, title = line.partition(" ")
            if set(marks) == {mark} and title.strip():
                yield Heading(row, len(marks), title.strip())

    return find


_FINDERS = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".mdc", ".txt", ""), _markdown),
    **dict.fromkeys((".adoc", ".asciidoc"), _prefixed("=")),
    ".org": _prefixed("*"),
    ".rst": _underlined,
}


PIECE_LENGTH = 1500
"""About as much as an embedding model reads."""
_BREAKS = ("\n\n", "\n", ". ", "。", " ")


class Piece(NamedTuple):
    line: int
    titles: tuple[str, ...]
    """The headings above it, the outermost first."""
    text: str


def sections(name: str, text: str) -> Iterator[Piece]:
    lines = text.split("\n")
    trail: list[Heading] = []
    for heading, following in pairwise([Heading(0, 99, ""), *headings_of(name, lines), Heading(len(lines), -1, "")]):
        trail = [*(above for above in trail if above.level < heading.level), heading]
        body = "\n".join(lines[heading.row : following.row])
        # Such a heading is in the titles of the sections below it.
        is_only_a_title = following.level > heading.level and body.strip("#=-~^*+ \t\n") == heading.title
        if body.strip() and not is_only_a_title:
            yield Piece(heading.row + 1, tuple(above.title for above in trail if above.title), body)


def cut_short(section: Piece) -> Iterator[Piece]:
    text, start, line = section.text, 0, section.line
    while start < len(text):
        end = _end_of_piece(text, start)
        part = text[start:end]
        if part.strip():
            blank_lines = part[: len(part) - len(part.lstrip())].count("\n")
            yield Piece(line + blank_lines, section.titles, part.split("\n", blank_lines)[-1].rstrip())
        start, line = end, line + part.count("\n")


def _end_of_piece(text: str, start: int) -> int:
    limit = start + PIECE_LENGTH
    if len(text) <= limit:
        return len(text)
    places = ((text.rfind(mark, start + PIECE_LENGTH // 4, limit), mark) for mark in _BREAKS)
    return next((place + len(mark) for place, mark in places if place >= 0), limit)
