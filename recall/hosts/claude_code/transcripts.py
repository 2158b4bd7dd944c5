"""What one record of a transcript says. Any field may be missing or of the wrong type."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from recall.hosts.transcripts.lines import Record, part_of, text_of
from recall.hosts.transcripts.steps import Call, Compaction, Outcome, Prompt, Step

MAX_OUTPUT_LENGTH = 60_000
_REJECTION = re.compile(
    r"The user doesn't want to (proceed|take this action)|Permission for this tool use was denied|User chose to stay"
)
_CANCELLATION = re.compile(
    r"(<tool_use_error>)?(Sibling tool call errored|Cancelled\b|Interrupted by user|Permission to use "
    r"|Claude requested permissions|(Exit code \d+\s+)?\[Request interrupted)"
)
_HOOK_DENIAL = re.compile(r"(Hook )?PreToolUse:|\S+ operation blocked by hook|RECALL — ")
_USER_WORDS = re.compile(r"the user said:(.*?)(?:\n\nNote: The user's next message|\Z)", re.DOTALL)
# The host's own tags hold a hyphen or an underscore, which HTML that a person pastes rarely starts with.
_NOT_TYPED = re.compile(
    r"<[a-z]+[-_][\w-]+[ >]|/[\w:-]+(\s|$)|\[Request interrupted|Caveat: The messages below|RECALL — "
    r"|This session is being continued from|Base directory for this skill|Implement the following plan:"
    r"|[\w:]+( operation)? (hook (feedback|success|error|additional context|blocking error)|feedback:\n- \[)"
)
_NOT_TYPED_FLAGS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isSynthetic", "sourceToolUseID")
_ASIDES = ("system-reminder", "ide_opened_file", "ide_selection", "user-prompt-submit-hook")


class Result(NamedTuple):
    call_id: str
    outcome: Outcome
    output: str
    words: str


def parse(record: Record, earlier: Step) -> Sequence[Step | Result]:
    """`earlier` stands in for whatever the record leaves out."""
    if record.get("type") == "progress":
        record = _nested(record)
    kind, message = record.get("type"), part_of(record, "message")
    if kind == "assistant":
        return _calls(record, message, earlier)
    if kind == "user":
        results = [_result(block, record) for block in _blocks(message, "tool_result")]
        return results or _prompt(record, message.get("content"), earlier)
    if kind == "attachment":
        queued = part_of(record, "attachment")
        if queued.get("type") == "queued_command" and queued.get("commandMode", "prompt") == "prompt":
            return _prompt(queued | record, queued.get("prompt"), earlier)
    elif kind == "system" and record.get("subtype") == "compact_boundary":
        return [Compaction(text_of(record, "uuid") or earlier.id, *_place(record, earlier))]
    return []


def _nested(record: Record) -> Record:
    """A subagent's record, which some versions write only inside its parent's."""
    data = part_of(record, "data")
    inner = part_of(data, "message")
    agent = text_of(data, "agentId") or text_of(record, "parentToolUseID")
    kind = inner.get("type") or part_of(inner, "message").get("role")
    return record | inner | {"type": kind, "agentId": agent, "isSidechain": True}


def _place(record: Record, earlier: Step) -> tuple[str, str, str, str]:
    agent = text_of(record, "agentId") or earlier.agent or "sidechain" * (record.get("isSidechain") is True)
    session, cwd = text_of(record, "sessionId") or earlier.session, text_of(record, "cwd") or earlier.cwd
    return session, agent, cwd, text_of(record, "timestamp")


def _blocks(message: Record, kind: str) -> list[Record]:
    content = message.get("content")
    blocks = content if isinstance(content, list) else []
    return [block for block in blocks if isinstance(block, dict) and block.get("type") == kind]


def _texts(content: object) -> list[str]:
    if isinstance(content, str):
        return [content]
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return [text for text in texts if isinstance(text, str)]


def _calls(record: Record, message: Record, earlier: Step) -> list[Call]:
    calls: list[Call] = []
    for block in _blocks(message, "tool_use"):
        call_id, reply = text_of(block, "id") or f"{earlier.id}.{len(calls)}", text_of(message, "id") or earlier.id
        calls.append(Call(call_id, *_place(record, earlier), text_of(block, "name"), part_of(block, "input"), reply))
    return calls


def _result(block: Record, record: Record) -> Result:
    output = "\n".join(_texts(block.get("content")))
    if len(output) > MAX_OUTPUT_LENGTH:
        output = f"{output[: MAX_OUTPUT_LENGTH // 2]}\n…\n{output[-MAX_OUTPUT_LENGTH // 2 :]}"
    output = _without_asides(output)
    outcome = _why_not(output, record) if _is_error(block, record) else _without_error(record)
    said = _USER_WORDS.search(output) if outcome is Outcome.REJECTED else None
    return Result(text_of(block, "tool_use_id"), outcome, output, said[1].strip() if said else "")


def _is_error(block: Record, record: Record) -> bool:
    if "is_error" in block:
        return block["is_error"] is True
    return text_of(record, "toolUseResult").startswith(("Error: ", "User rejected"))


def _why_not(output: str, record: Record) -> Outcome:
    """Only the start of the text counts, so that a program that prints the host's words cannot pose as the user."""
    permission = part_of(record, "permissionDecision")
    was_allowed = permission.get("decision") in ("accept", "allow")
    if not was_allowed and (permission.get("source") == "hook" or _HOOK_DENIAL.match(output)):
        return Outcome.PAUSED
    if _REJECTION.match(output):
        return Outcome.CANCELLED if was_allowed else Outcome.REJECTED
    is_cancelled = permission.get("decision") == "reject" or _CANCELLATION.match(output)
    return Outcome.CANCELLED if is_cancelled else Outcome.FAILED


def _without_error(record: Record) -> Outcome:
    details = part_of(record, "toolUseResult")
    if details.get("interrupted") is True:
        return Outcome.CANCELLED
    return Outcome.UNKNOWN if details.get("backgroundTaskId") else Outcome.SUCCEEDED


def _prompt(record: Record, content: object, earlier: Step) -> list[Prompt]:
    session, agent, cwd, time = _place(record, earlier)
    if agent or not _is_from_a_person(record):  # A subagent's prompt is written by the model.
        return []
    texts = (_without_asides(text).strip() for text in _texts(content))
    typed = "\n".join(text for text in texts if text and not _NOT_TYPED.match(text))
    return [Prompt(text_of(record, "uuid") or earlier.id, session, agent, cwd, time, typed)] if typed else []


def _is_from_a_person(record: Record) -> bool:
    if any(map(record.get, _NOT_TYPED_FLAGS)) or "toolUseResult" in record or record.get("promptSource") == "system":
        return False
    return part_of(record, "origin").get("kind", "human") in ("human", "user")


def _without_asides(text: str) -> str:
    """Drop what the host adds for the model, our own notes among it."""
    for tag in _ASIDES if "</" in text else ():
        first, *rest = text.split(f"<{tag}>")
        text = first + "".join(part.partition(f"</{tag}>")[2] for part in rest)
    return text
