"""Soft recalls from `reports/mistakes.md`: `## YYYY-MM-DD`, then `### HH:MM — Symptom` and a body."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from recall.config import Config
from recall.files import MEGABYTE, read_text, without_paste_marks
from recall.homes import Project
from recall.problems import Problem, RecallError
from recall.sources.rules import PlacedRule, make_rule

FILE = "reports/mistakes.md"
MAX_BYTES = 2 * MEGABYTE
EXCERPT_LENGTH = 400
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_TIME = re.compile(r"\W*(\d\d?):(\d\d)(?::\d\d)?\s*(?:([ap])\.?m\b\.?)?(?:\s*(?:UTC|GMT|Z)\b)?[\s\])*—–:|·-]*", re.I)
_REMEDY = re.compile(r"\b(fix|rule|lesson|prevention|solution|next time)\s*:", re.I)


class Entry(NamedTuple):
    date: tuple[int, ...]
    minute: int
    line: int
    symptom: str
    paragraphs: list[str]


def read_rules(project: Project, config: Config) -> Iterator[PlacedRule | Problem]:
    checkouts = (project.root, project.main_checkout)
    checkout = next((folder for folder in checkouts if os.path.lexists(os.path.join(folder, FILE))), "")
    if not checkout or not config.recent_mistakes:
        return
    from recall.sources.distinctive import distinctive_words

    try:
        text = read_text(os.path.join(checkout, FILE), MAX_BYTES, checkout).text
    except RecallError as error:
        yield Problem(FILE, 0, str(error))
        return
    for entry in _newest_first(_entries(text))[: config.recent_mistakes]:
        words = distinctive_words(entry.symptom)
        if len(words) >= 2:
            source = f"{FILE}:{entry.line}"
            cells = {"pattern": " ".join(words), "kind": "mistake", "source": source, "on": "keywords"}
            yield PlacedRule(make_rule({**cells, "rule": _excerpt(entry)}, derived=True), FILE, entry.line)


def _entries(text: str) -> list[Entry]:
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().disable(["inline", "text_join"]).parse(without_paste_marks(text))
    entries: list[Entry] = []
    date: tuple[int, ...] = ()
    body: list[str] = []
    for before, token in pairwise(tokens):
        if token.type not in ("inline", "fence"):
            continue
        heading = before.tag if before.type == "heading_open" else ""
        if heading in ("h1", "h2"):
            found = _DATE.search(token.content)
            date, body = tuple(map(int, found.groups())) if found else (), []
        elif heading == "h3":
            body = []
            if date and token.map:
                minute, symptom = _split_time(token.content)
                entries.append(Entry(date, minute, token.map[0] + 1, _plain(symptom), body))
        else:
            body.append(_plain(token.content) + ":" * bool(heading))
    return entries


def _split_time(heading: str) -> tuple[int, str]:
    found = _TIME.match(heading)
    if not found:
        return 0, heading
    hour = int(found[1]) % 12 + 12 * (found[3].lower() == "p") if found[3] else int(found[1])
    return hour * 60 + int(found[2]), heading[found.end() :]


def _newest_first(entries: list[Entry]) -> list[Entry]:
    """Entries with the same time follow the direction of the file."""
    direction = -1 if entries and entries[0][:2] > entries[-1][:2] else 1
    return sorted(entries, key=lambda entry: (entry.date, entry.minute, direction * entry.line), reverse=True)


def _excerpt(entry: Entry) -> str:
    """The symptom and the body. A body too long to show starts at its remedy."""
    body = " ".join(entry.paragraphs)
    if len(body) > EXCERPT_LENGTH and (remedy := _REMEDY.search(body)):
        body = body[remedy.start() :]
    if len(body) > EXCERPT_LENGTH:
        body = body[:EXCERPT_LENGTH].rsplit(" ", 1)[0] + " …"
    return f"{entry.symptom} — {body}" if body else entry.symptom


def _plain(markdown: str) -> str:
    without_bold = re.sub(r"(?<![\w`/*])\*\*(\w[^*\n]{0,200})\*\*", r"\1", markdown)
    return " ".join(without_bold.split())
