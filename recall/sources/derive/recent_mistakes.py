"""Soft recalls from `reports/mistakes.md`: `## YYYY-MM-DD`, then `### HH:MM — Symptom` and a body."""

from typing import NamedTuple

from recall.model.trigger import Trigger
from recall.sources.distinctive import distinctive_words
from recall.sources.markdown.entry import Entry
from recall.sources.markdown.excerpt import title_of
from recall.sources.markdown.titles import DATE, TIME
from recall.text.secrets import REDACTED


class _Dated(NamedTuple):
    date: tuple[int, ...]
    minute: int
    entry: Entry


def keyword_triggers(entries: list[Entry], count: int) -> dict[int, list[Trigger]]:
    """A trigger from the words of each recent entry's heading, by the heading's line."""
    dated = [
        _Dated(tuple(map(int, date.groups())), _minute(entry.heading), entry)
        for entry in entries
        if entry.heading and (date := DATE.search(entry.parent))
    ]
    recent = [entry for _, _, entry in _newest_first(dated)[:count]]
    words = {entry.line: distinctive_words(title_of(entry).replace(REDACTED, "")) for entry in recent}
    return {line: [Trigger(" ".join(found), "keywords")] for line, found in words.items() if len(found) >= 2}


def _minute(heading: str) -> int:
    found = TIME.match(heading)
    if not found:
        return 0
    hour = int(found[1]) % 12 + 12 * (found[3].lower() == "p") if found[3] else int(found[1])
    return hour * 60 + int(found[2])


def _newest_first(dated: list[_Dated]) -> list[_Dated]:
    """Entries with the same time follow the direction of the file."""
    direction = -1 if dated and dated[0][:2] > dated[-1][:2] else 1
    return sorted(dated, key=lambda each: (each.date, each.minute, direction * each.entry.line), reverse=True)
