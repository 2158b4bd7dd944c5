"""Turns the steps of transcripts into evidence: redacted, cut short, and no more than learning needs."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from recall.hosts.base import POWERSHELL, WRITING_TOOLS
from recall.hosts.transcripts import Call, Outcome, Prompt, Step
from recall.learning.complaints import read_complaint
from recall.learning.evidence import Remark, Result, Run
from recall.learning.remarks.instructions import reason_for_rejecting, standing_instructions
from recall.project.homes import Project
from recall.project.paths import relative_path
from recall.project.state import digest
from recall.text.secrets import redact

MAX_COMMAND = 2000
# Redacted before it is cut, with room for a secret that starts just before the cut.
_MAX_REDACTED = MAX_COMMAND + 2500
_HIDES_FAILURE = re.compile(r"(?<![|\\])\|&?\s*(?:\S*/)?(?:head|tail|[ef]?grep|rg|Select-(?:Object|String))\b")
_HOST_WORDS = "The user wants to clarify"
_redacted = lru_cache(maxsize=1024)(redact)


def gather(steps: Iterable[Step], project: Project) -> Iterator[Run | Remark]:
    edited: set[str] = set()
    for step in steps:
        if isinstance(step, Prompt):
            yield from _instructions(step, step.text)
        elif not isinstance(step, Call):
            continue
        elif step.words and not step.words.startswith(_HOST_WORDS):
            yield from _rejection(step, project)
        elif step.ran and step.command:
            yield _run(step, step.session in edited)
            edited.discard(step.session)
        elif step.tool in WRITING_TOOLS and step.outcome is Outcome.SUCCEEDED:
            edited.add(step.session)


def _run(call: Call, follows_an_edit: bool) -> Run:
    has_failed = call.outcome is Outcome.FAILED
    trouble, complaint = read_complaint(call.output) if has_failed else ("", "")
    result = Result.FAILED if has_failed else Result.HIDDEN if _HIDES_FAILURE.search(call.command) else Result.WORKED
    place = digest(call.id, call.command), call.session, call.agent, call.time
    return Run(*place, _kept(call.command), call.tool == POWERSHELL, result, trouble, complaint, follows_an_edit)


def _instructions(step: Step, message: str) -> Iterator[Remark]:
    for words in standing_instructions(_kept(message, _MAX_REDACTED)):
        yield Remark(digest(step.id, words), step.session, step.time, words)


def _rejection(call: Call, project: Project) -> Iterator[Remark]:
    if words := reason_for_rejecting(_kept(call.words)):
        yield Remark(digest(call.id, words), call.session, call.time, words, call.tool, _kept(_subject(call, project)))
    else:
        yield from _instructions(call, call.words)


def _subject(call: Call, project: Project) -> str:
    if file := call.payloads()[0].file:
        return relative_path(project, file, call.cwd) or os.path.basename(file)
    url = call.input.get("url")
    return call.command or (url if isinstance(url, str) else "")


def _kept(text: str, limit: int = MAX_COMMAND) -> str:
    return _redacted(text[:_MAX_REDACTED])[:limit]
