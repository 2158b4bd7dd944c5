"""Picks each lesson's triggers from its candidates: the most telling first, and none that is common."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from recall.engine.index import anchors_of
from recall.model.trigger import Trigger
from recall.problems import RecallError
from recall.sources.breadth import why_too_broad
from recall.sources.derive import commands, common_code, places
from recall.sources.derive.candidates import Candidate
from recall.sources.derive.repository import Sample
from recall.sources.markdown.mentions import Role
from recall.sources.markdown.vocabulary import pattern
from recall.sources.rules import make_rule
from recall.text.secrets import REDACTED

MAX_TRIGGERS = 8
# Rates are in percent of shell calls, or of edits.
_HIGHEST_RATE = {Role.WRONG: 4.0, Role.TITLE: 4.0, Role.LEAD: 1.0, Role.SUBJECT: 0.8, Role.ASIDE: 0.3, Role.RIGHT: 0.3}
_HIGHEST_RATE_OF_A_WORD, _RARE = 1.0, 0.2
_BUDGET_FOR_WRONG_WAYS, _BUDGET_FOR_SUBJECTS = 4.5, 1.5
# A weak candidate is taken only by a lesson that has fewer triggers than this.
_ENOUGH = {Role.ASIDE: 3, Role.RIGHT: 1}
_MOST_LESSONS_ON_A_SUBJECT = 3


class Pick(NamedTuple):
    trigger: Trigger
    role: Role
    rate: float


def select(lessons: Sequence[list[Candidate]], sample: Sample) -> list[list[Pick]]:
    """The triggers of each lesson of one file."""
    topics = Counter(name for candidates in lessons for name in {_name(found.choices[0]) for found in candidates})
    picks = [_picks(candidates, topics, sample) for candidates in lessons]
    affordable = _within_budget([pick for picked in picks for pick in picked])
    return [[pick for pick in picked if _name(pick.trigger) in affordable] for picked in picks]


@lru_cache(4096)
def fault_of(trigger: Trigger) -> str:
    """Why the trigger can be no rule, or ""."""
    try:
        anchors_of(make_rule({**trigger.cells(), "rule": "?"}), commands.programs())
    except RecallError as error:
        return str(error)
    return ""


def _picks(candidates: list[Candidate], topics: Counter[tuple[str, str]], sample: Sample) -> list[Pick]:
    picks: dict[tuple[str, str], Pick] = {}
    for role, choices in candidates:
        is_a_topic = role > Role.TITLE and topics[_name(choices[0])] > _MOST_LESSONS_ON_A_SUBJECT
        if is_a_topic or len(picks) >= _ENOUGH.get(role, MAX_TRIGGERS):
            continue
        rated = (Pick(trigger, role, _rate(trigger, role, sample)) for trigger in choices)
        if pick := min(filter(_is_fit, rated), key=lambda pick: pick.rate >= _RARE, default=None):
            picks.setdefault(_name(pick.trigger), pick)
    return list(picks.values())


def _is_fit(pick: Pick) -> bool:
    trigger = pick.trigger
    is_a_word = trigger.on == "content" and trigger.pattern.isalpha() and trigger.pattern[1:].islower()
    if pick.rate > min(_HIGHEST_RATE[pick.role], _HIGHEST_RATE_OF_A_WORD if is_a_word else 100):
        return False
    if fault_of(trigger) or REDACTED.strip("[]") in trigger.pattern + trigger.unless:
        return False
    return not why_too_broad(make_rule({**trigger.cells(), "rule": "?"}))


def _rate(trigger: Trigger, role: Role, sample: Sample) -> float:
    everyday = _everyday_rate(trigger)
    return everyday if everyday > _HIGHEST_RATE[role] else max(everyday, sample.rate(trigger))


def _everyday_rate(trigger: Trigger) -> float:
    if trigger.on == "command":
        return commands.everyday_rate(trigger.pattern)
    if trigger.on == "path":
        return places.everyday_rate(trigger.pattern)
    if trigger.on == "error":
        return 100 if len(pattern("text", "everyday_failure").sub("", trigger.pattern.lower())) < 15 else 0
    return common_code.everyday_rate(trigger.pattern)


def _within_budget(picks: list[Pick]) -> set[tuple[str, str]]:
    """Rare triggers add up. The rarest are kept, until the file as a whole would speak too often."""
    spent: dict[tuple[str, bool], float] = defaultdict(float)
    kept = set()
    for trigger, role, rate in sorted(picks, key=lambda pick: (pick.role > Role.TITLE, pick.rate)):
        account = (trigger.on, role > Role.TITLE)
        budget = _BUDGET_FOR_SUBJECTS if role > Role.TITLE else _BUDGET_FOR_WRONG_WAYS
        if _name(trigger) not in kept and spent[account] + rate <= budget:
            spent[account] += rate
            kept.add(_name(trigger))
    return kept


def _name(trigger: Trigger) -> tuple[str, str]:
    return trigger.on, trigger.pattern if trigger.on == "command" else trigger.pattern.lower()
