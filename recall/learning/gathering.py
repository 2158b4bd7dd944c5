"""Turns the steps of transcripts into evidence: redacted, cut short, and no more than learning needs."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from recall.engine.action import intent_of
from recall.engine.shell.programs import programs_with
from recall.hosts.transcripts.steps import Call, Outcome, Prompt, TranscriptStep
from recall.learning.complaints import Trouble, read_complaint, shell_error
from recall.learning.evidence import Attempt, Remark, Run, RunResult
from recall.learning.remarks.instructions import reason_for_rejecting, standing_instructions
from recall.model.tools import MCP_PREFIX, POWERSHELL, WRITE, WRITING_TOOLS
from recall.project.layout import Project
from recall.project.paths import relative_path
from recall.text.digest import digest
from recall.text.secrets import redact, redact_mined

MAX_COMMAND = 2000
# Redacted before it is cut, with room for a secret that starts just before the cut.
_MAX_REDACTED = MAX_COMMAND + 2500
_HIDES_FAILURE = re.compile(r"(?<![|\\])\|&?\s*(?:\S*/)?(?:head|tail|[ef]?grep|rg|Select-(?:Object|String))\b")
_HOST_WORDS = "The user wants to clarify"
_DENIAL = re.compile(r"\bdenied\b|rule which prevents|\bby policy\b")
_DENIED = "a permission rule denied it"
_LONGEST_REFUSAL = 2500


def gather(steps: Iterable[TranscriptStep], project: Project) -> Iterator[Run | Remark | Attempt]:
    edited: set[str] = set()
    refused: set[tuple[str, str]] = set()
    for step in steps:
        if isinstance(step, Prompt):
            yield from _instructions(step, step.text)
        elif not isinstance(step, Call):
            continue
        elif step.words and not step.words.startswith(_HOST_WORDS):
            yield from _rejection(step, project)
        elif step.command and (step.ran or _is_denied(step)):
            yield _run(step, step.session in edited)
            edited.discard(step.session)
        elif step.tool in WRITING_TOOLS or step.tool.startswith(MCP_PREFIX):
            yield from _attempt(step, project, refused)
            if step.tool in WRITING_TOOLS and step.outcome is Outcome.SUCCEEDED:
                edited.add(step.session)


def _is_denied(call: Call) -> bool:
    is_stopped = not call.ran and call.outcome in (Outcome.CANCELLED, Outcome.FAILED)
    return is_stopped and bool(_DENIAL.search(call.output[:_LONGEST_REFUSAL] + call.output[-100:]))


def _run(call: Call, follows_an_edit: bool) -> Run:
    result, trouble, complaint = RunResult.FAILED, "", ""
    if not call.ran:
        trouble, complaint = Trouble.DENIED, _DENIED
    elif (line := shell_error(call.command, call.output)) or call.outcome is Outcome.FAILED:
        trouble, complaint = read_complaint(line or call.output)
    else:
        result = RunResult.HIDDEN if _HIDES_FAILURE.search(call.command) else RunResult.WORKED
    place = digest(call.id, call.command), call.session, call.agent, call.time
    return Run(*place, _mined(call.command), call.tool == POWERSHELL, result, trouble, complaint, follows_an_edit)


def _attempt(call: Call, project: Project, refused: set[tuple[str, str]]) -> Iterator[Attempt]:
    """`refused` holds the tools and files whose last call was refused. Other successes are not kept."""
    complaint = _refusal(call)
    if not (complaint or (refused and call.outcome is Outcome.SUCCEEDED)):
        return
    file = _mined(_file_of(call, project))
    target = ("", file) if file else (call.tool, "")
    if complaint:
        refused.add(target)
    elif target in refused:
        refused.remove(target)
    else:
        return
    arguments = " ".join(sorted(name for name in call.input if re.fullmatch(r"[\w-]{1,40}", name)))[:400]
    key = digest(call.id, call.tool)
    yield Attempt(key, call.session, call.time, call.tool, file, arguments, complaint, bool(complaint) and not call.ran)


def _refusal(call: Call) -> str:
    """Not the host's everyday checks of an edit, nor our own pauses."""
    if _is_denied(call):
        return _DENIED
    if call.outcome is Outcome.PAUSED:
        return "" if "RECALL — " in call.output else "a hook denied it"
    is_a_check = not call.ran and (call.tool != WRITE or re.search(r"\bread\b", call.output[:200], re.IGNORECASE))
    if call.outcome is not Outcome.FAILED or is_a_check:
        return ""
    trouble, complaint = read_complaint(re.sub(r"</?tool_use_error>", "", call.output))
    return "" if trouble in (Trouble.PASSING, Trouble.ABSENT) else complaint


def _instructions(step: TranscriptStep, message: str) -> Iterator[Remark]:
    for words in standing_instructions(redact(message[:_MAX_REDACTED])):
        yield Remark(digest(step.id, words), step.session, step.time, words)


def _rejection(call: Call, project: Project) -> Iterator[Remark]:
    if words := reason_for_rejecting(redact(call.words[:_MAX_REDACTED])):
        yield Remark(digest(call.id, words), call.session, call.time, words, call.tool, _mined(_subject(call, project)))
    else:
        yield from _instructions(call, call.words)


def _subject(call: Call, project: Project) -> str:
    url = call.input.get("url")
    return _file_of(call, project) or call.command or (url if isinstance(url, str) else "")


def _file_of(call: Call, project: Project) -> str:
    """Of a patch, the first."""
    event = call.before()
    if event.file:
        return relative_path(project, event.file, call.cwd) or os.path.basename(event.file)
    return (
        next((part.file for part in intent_of(event, project, programs_with()).parts[1:]), "")
        if call.tool in WRITING_TOOLS
        else ""
    )


@lru_cache(maxsize=1024)
def _redacted(text: str) -> str:
    return redact_mined(text)


def _mined(text: str) -> str:
    return _redacted(text[:_MAX_REDACTED])[:MAX_COMMAND]
