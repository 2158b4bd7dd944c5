"""MCP calls and writes that were refused the same way in several sessions."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from glob import escape

from recall.learning.evidence import Attempt
from recall.learning.mistakes.error_rules import SHORTEST_PHRASE
from recall.learning.mistakes.failures import MIN_SESSIONS, fixed_words, shared_phrase
from recall.learning.proposal import MISTAKE, Evidence, Proposal, make_proposal
from recall.model.tools import WRITING_TOOLS
from recall.model.trigger import Trigger
from recall.sources.breadth import why_too_broad

_DO_NOT_EVADE = "Do not work around that; ask the user if it is needed."


def propose_for_refusals(attempts: Sequence[Attempt]) -> Iterator[Proposal]:
    groups: dict[object, list[Attempt]] = defaultdict(list)
    next_success: dict[str, Attempt] = {}
    latest: dict[str, Attempt] = {}
    for attempt in reversed(attempts):
        target = attempt.file or attempt.tool
        if not attempt.complaint:
            latest[target] = attempt
        elif not (attempt.was_stopped and target in latest):  # What the host has allowed since needs no rule.
            tool = "" if attempt.tool in WRITING_TOOLS else attempt.tool
            groups[tool, attempt.was_stopped, fixed_words(attempt.complaint)].insert(0, attempt)
            if target in latest and latest[target].session == attempt.session:
                next_success[attempt.key] = latest[target]
    for group in groups.values():
        for trigger, lesson, alike in _for_stopped(group) if group[0].was_stopped else _for_failed(group, next_success):
            if _sessions_of(alike) >= MIN_SESSIONS and not why_too_broad(trigger):
                evidence = [Evidence(it.key, it.session, it.time, it.tool, it.file, it.complaint) for it in alike]
                yield make_proposal(MISTAKE, trigger, lesson, evidence, None)


def _for_stopped(group: list[Attempt]) -> Iterator[tuple[Trigger, str, list[Attempt]]]:
    if (tool := group[0].tool) not in WRITING_TOOLS:
        yield Trigger(tool, "tool"), f"`{tool}` is refused here. {_DO_NOT_EVADE}", group
        return
    by_folder: dict[str, list[Attempt]] = defaultdict(list)
    for attempt in (attempt for attempt in group if attempt.file):
        by_folder[posixpath.dirname(attempt.file) or attempt.file].append(attempt)
    for folder, alike in by_folder.items():
        glob = escape(alike[0].file) if len({attempt.file for attempt in alike}) == 1 else f"{escape(folder)}/**"
        yield Trigger(glob, "path"), f"Writing `{glob}` is refused here. {_DO_NOT_EVADE}", alike


def _for_failed(group: list[Attempt], next_success: dict[str, Attempt]) -> Iterator[tuple[Trigger, str, list[Attempt]]]:
    """The fix is a change in the names of the arguments, if several sessions made it."""
    phrase = shared_phrase([attempt.complaint for attempt in group])
    made = {(_change(it, next_success[it.key]), it.session) for it in group if it.key in next_success}
    usual = [change for change, count in Counter(change for change, _ in made).most_common(1) if count >= MIN_SESSIONS]
    if len(phrase) >= SHORTEST_PHRASE:
        advice = f" It worked {usual[0]}." if any(usual) else ""
        yield Trigger(phrase, "error"), f"This error has come from `{group[0].tool}` before.{advice}", group


def _change(refused: Attempt, worked: Attempt) -> str:
    had, has = set(refused.arguments.split()), set(worked.arguments.split())
    if any("force" in name.lower() for name in has - had):
        return ""
    changes = {"with": sorted(has - had), "without": sorted(had - has)}
    return " and ".join(f"{label} `{'`, `'.join(names)}`" for label, names in changes.items() if names)


def _sessions_of(attempts: Sequence[Attempt]) -> int:
    return len({attempt.session for attempt in attempts})
