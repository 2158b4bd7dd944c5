"""From the text of one file to its lessons and their triggers."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import Any

from recall.model.rule import PROJECT_HOME, USER_HOME
from recall.model.trigger import Trigger
from recall.problems import Problem, RecallError
from recall.project.files import MEGABYTE, one_line, read_text, without_paste_marks
from recall.sources.derive import recent_mistakes as mistakes
from recall.sources.derive.candidates import Candidate, candidates_from
from recall.sources.derive.repository import Sample
from recall.sources.derive.scope import scoped
from recall.sources.derive.selection import fault_of, select
from recall.sources.front_matter import split_front_matter
from recall.sources.lesson import Lesson, Reading
from recall.sources.markdown.discovery import MISTAKES_FILE, SourceFile
from recall.sources.markdown.entry import Entry
from recall.sources.markdown.excerpt import excerpt_of, governing_headings, title_of
from recall.sources.markdown.logs import log_entries
from recall.sources.markdown.memories import memory_entries, memory_kind, stated_triggers
from recall.sources.markdown.mentions import Role
from recall.sources.markdown.outline import Section, outline, without_middle
from recall.sources.markdown.spans import mentions_of
from recall.sources.markdown.standing import statements_in
from recall.sources.markdown.statements import wrong_way_statements
from recall.sources.markdown.vocabulary import pattern
from recall.text.digest import digest

MAX_BYTES = 2 * MEGABYTE


def reader_for(root: str, recent_mistakes: int) -> Callable[[SourceFile], Reading]:
    """Reads a project's files against one sample of its code, and ties their lessons to their statements."""
    sample = Sample(root)

    def read(file: SourceFile) -> Reading:
        lessons, problems = read_file(file, recent_mistakes, sample)
        return Reading(_with_statements(lessons, file), problems)

    return read


def read_file(file: SourceFile, recent_mistakes: int, sample: Sample) -> Reading:
    try:
        return _read(file, read_text(file.path, MAX_BYTES, file.boundary).text, recent_mistakes, sample)
    except RecallError as error:
        reason = str(error)
    except Exception as error:  # One odd file must not cost the user every other rule.
        reason = f"recall failed on it ({type(error).__name__}); please report that, and list it under skip_sources"
    return Reading([], [Problem(file.name, 0, reason)])


def _with_statements(lessons: list[Lesson], file: SourceFile) -> list[Lesson]:
    try:
        statements = statements_in(file) if lessons else []
    except RecallError:  # `recall adopt` names the cause.
        return lessons
    at_line, tied = {statement.line: statement for statement in statements}, []
    for lesson in lessons:
        # A lesson that starts at its heading or lead-in is the first statement below that names what it looks for.
        below = (it for it in statements if it.line > lesson.line)
        naming = (it for it in below if any(trigger.pattern in it.text for trigger in lesson.triggers))
        statement = at_line.get(lesson.line) or next(naming, None)
        tied.append(lesson._replace(statement=statement.id) if statement else lesson)
    return tied


def _read(file: SourceFile, text: str, recent_mistakes: int, sample: Sample) -> Reading:
    fields, body, first_line = split_front_matter(without_paste_marks(text))
    body, unread = without_middle("\n" * (first_line - 1) + body)
    document = outline(body)
    headings = governing_headings(document)
    kind, entries, stated = _entries(file, document, fields)
    problems = [Problem(file.name, 1, f"a trigger is skipped: {fault}") for fault in map(fault_of, stated) if fault]
    if unread:
        reason = f"it is too long, so from here to line {unread[-1]} it is not read; move old lessons to another file"
        problems.append(Problem(file.name, unread[0], reason))
    stated = [trigger for trigger in stated if not fault_of(trigger)]
    recent = mistakes.keyword_triggers(entries, recent_mistakes) if file.name.lower() == MISTAKES_FILE else {}
    newest_first = {line: rank for rank, line in enumerate(recent)}  # Of equal rules, the first is shown first.
    entries.sort(key=lambda entry: newest_first.get(entry.line, len(recent)))
    candidates = [[] if stated else _candidates(entry, file, has_keywords=entry.line in recent) for entry in entries]
    lessons, starts = [], list(headings)
    for entry, picks in zip(entries, select(candidates, sample), strict=True):
        wrong_ways = [scoped(pick.trigger, file.scope) for pick in picks if pick.role is Role.WRONG]
        subjects = [scoped(pick.trigger, file.scope) for pick in picks if pick.role is not Role.WRONG]
        above = headings[starts[bisect_right(starts, entry.line) - 1]]
        lesson = _lesson(file, kind, entry, above, (*stated, *wrong_ways, *recent.get(entry.line, ()), *subjects))
        lessons.append(lesson._replace(subjects=len(subjects)))
    return Reading(list(_with_own_ids([lesson for lesson in lessons if lesson.rule])), problems)


def _entries(file: SourceFile, document: Section, fields: dict[str, Any]) -> tuple[str, list[Entry], list[Trigger]]:
    """The `kind` of the file's rules, its entries, and the triggers that its front matter states."""
    if file.kind == "log":
        return "mistake", log_entries(document), []
    if file.kind == "instructions":
        return "instruction", wrong_way_statements(document), []
    is_index = os.path.basename(file.path).lower() == "memory.md"
    entries = memory_entries(document, fields, is_index=is_index)
    return memory_kind(fields), entries, [] if is_index else stated_triggers(fields)


def _lesson(
    file: SourceFile, kind: str, entry: Entry, headings: tuple[str, ...], triggers: tuple[Trigger, ...]
) -> Lesson:
    return Lesson(
        file.name,
        entry.line,
        kind,
        one_line(title_of(entry)),
        one_line(excerpt_of(entry, headings)),
        triggers,
        home=PROJECT_HOME if file.boundary else USER_HOME,
    )


def _with_own_ids(lessons: list[Lesson]) -> Iterator[Lesson]:
    taken = set()
    for lesson in lessons:
        ids = [rule.id for rule in lesson.rules()]
        own = [f"{id}-{digest(lesson.title)[:4]}" if id in taken else "" for id in ids]
        taken.update(ids)
        yield lesson._replace(ids=tuple(own))


def _candidates(entry: Entry, file: SourceFile, *, has_keywords: bool) -> list[Candidate]:
    """Only where something went wrong is its mere subject worth an interruption."""
    headings = f"{entry.parent} {title_of(entry)}".lower()
    went_wrong = file.kind == "log" and not pattern("text", "success").search(headings)
    found = candidates_from(mentions_of(entry), only_wrong_ways=not went_wrong)
    return [candidate for candidate in found if not (has_keywords and candidate.role is Role.RIGHT)]
