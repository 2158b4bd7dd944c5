"""How often rules fire when they should, and when they should not, on recorded calls."""

import random
import re
from collections.abc import Iterable, Iterator

from bench.data import DATA, Call, as_payload, recorded_calls, with_text
from bench.report import Figure
from recall.engine.action import Action, action_of
from recall.engine.index import RuleIndex
from recall.engine.matching import find_matches
from recall.engine.shell.programs import programs_with
from recall.hosts.claude_code.host import HOST
from recall.model.event import MATCHED_KINDS, Event
from recall.model.rule import Rule
from recall.project.layout import Project
from recall.setup.packs import available_packs
from recall.sources.distinctive import distinctive_words
from recall.sources.rules import PlacedRule, make_rule
from recall.sources.tsv import reader

NOWHERE = Project("/no-such-project")


def figures() -> Iterator[Figure]:
    right, found, labelled = command_rule_counts()
    yield Figure("command rules: precision", 100 * right / found, "%", at_least=99.5, detail=f"{right} of {found}")
    yield Figure("command rules: recall", 100 * right / labelled, "%", at_least=99.5, detail=f"{right} of {labelled}")
    for name, limit in (("starter", 1), ("irreversible", None)):
        noted, calls = calls_with_a_lesson(name), len(recorded_calls())
        yield Figure(f"{name}: calls that get a lesson", 100 * noted / calls, "%", limit, detail=f"{noted} of {calls}")
    yield from _keyword_noise()


def index_of(rules: Iterable[Rule], wrappers: Iterable[str] = ()) -> RuleIndex:
    return RuleIndex.of(list(rules), tuple(wrappers))


def rules_in(text: str) -> list[Rule]:
    return [found.rule for found in reader.parse(text, "") if isinstance(found, PlacedRule)]


def event_from(payload: Call) -> Event:
    return HOST.parse(payload, MATCHED_KINDS)


def action_from(payload: Call, wrappers: tuple[str, ...] = ()) -> Action:
    return action_of(event_from(payload), NOWHERE, programs_with(wrappers))


def matching(index: RuleIndex, payload: Call) -> list[Rule]:
    """The rules that fire in any session: those with no condition."""
    matches = find_matches(index, action_from(payload, index.wrappers))
    return [match.rule for match in matches if not match.rule.only_if]


def command_rule_counts() -> tuple[int, int, int]:
    """Matches that are right, matches in all, and matches that the labels call for."""
    index = index_of(rules_in((DATA / "command-rules.tsv").read_text(encoding="utf-8")))
    right = found = labelled = 0
    for call in recorded_calls():
        if "runs" in call:
            unscored = set(call.get("either", ()))
            matched = {rule.pattern for rule in matching(index, as_payload(call))} - unscored
            wanted = set(call["runs"]) - unscored
            right, found, labelled = right + len(matched & wanted), found + len(matched), labelled + len(wanted)
    return right, found, labelled


def calls_with_a_lesson(pack: str) -> int:
    """With dedup by session, failed calls' errors included, and real code as the text of edits."""
    index, chance = index_of(rules_in(available_packs()[pack].read_text(encoding="utf-8"))), random.Random(1)
    shown: set[tuple[str, str]] = set()
    count = 0
    for call in recorded_calls():
        before = as_payload(with_text(call, chance))
        after = [{**before, "hook_event_name": "PostToolUseFailure", "error": call["error"]}] * call["failed"]
        lessons = {(call["session"], rule.lesson) for payload in (before, *after) for rule in matching(index, payload)}
        count += bool(lessons - shown)
        shown |= lessons
    return count


def _keyword_noise() -> Iterator[Figure]:
    """Headings of other projects' logs, ten to an index, against calls that have nothing to do with them."""
    logs = "\n".join(path.read_text(encoding="utf-8") for path in sorted(DATA.glob("lessons/log/**/*.md")))
    patterns = [distinctive_words(heading) for heading in re.findall(r"^#{2,3} (.+)$", logs, re.MULTILINE)]
    rules = [make_rule({"pattern": " ".join(words), "rule": "x", "on": "keywords"}) for words in patterns if words[2:]]
    index, chance = index_of(rules), random.Random(2)
    for tools in (("Bash",), ("Edit", "Write")):
        calls = chance.sample([call for call in recorded_calls() if call["tool_name"] in tools], 2000)
        hits = sum(len(matching(index, as_payload(with_text(call, chance)))) for call in calls)
        name = f"10 mistakes: matches per 100 unrelated {tools[0]} calls"
        yield Figure(name, 100 * 10 * hits / len(rules) / len(calls), "", detail=f"mean over {len(rules)} headings")
