"""How often rules would have fired in past sessions, and on what."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recall.hosts.transcripts import Call, Compaction, Outcome, Prompt, Step
from recall.matching.match import Match
from recall.matching.rule import Rule
from recall.project.config import load_config
from recall.project.files import one_line
from recall.project.homes import Project
from recall.session.replay import Replay
from recall.text.secrets import redact

EXAMPLES = 3
_TRIES_PER_EXAMPLE = 10
_EXAMPLE_LENGTH = 200
_SEARCHED_FOR_SECRETS = 20_000


class Example(NamedTuple):
    session: str
    time: str
    tool: str
    outcome: str
    text: str
    """One line, with secrets removed."""


class RuleResult:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.firings = 0
        """Calls and prompts that match."""
        self.outcomes: Counter[Outcome] = Counter()
        self.examples: list[Example] = []
        self._contexts: set[tuple[str, str, int]] = set()

    @property
    def sessions(self) -> int:
        return len({session for session, _, _ in self._contexts})

    @property
    def notes(self) -> int:
        """How often a note would have been shown: once for each session, agent and context."""
        return len(self._contexts)

    @property
    def failed(self) -> int:
        return self.outcomes[Outcome.FAILED]

    @property
    def succeeded(self) -> int:
        return self.outcomes[Outcome.SUCCEEDED]

    def as_json(self) -> dict[str, object]:
        counts = {"firings": self.firings, "sessions": self.sessions, "notes": self.notes}
        outcomes = {outcome.value: self.outcomes[outcome] for outcome in Outcome}
        return {**self.rule.cells(), **counts, **outcomes, "examples": [item._asdict() for item in self.examples]}

    def add(self, step: Step, context: int, match: Match, examples: int) -> None:
        self._contexts.add((step.session, step.agent, context))
        self.firings += 1
        if isinstance(step, Call):
            self.outcomes[step.outcome] += 1
        if len(self.examples) < examples and self.firings <= _TRIES_PER_EXAMPLE * examples:
            self._add_example(step, one_line(_excerpt(step, match)))

    def _add_example(self, step: Step, text: str) -> None:
        if all(text != example.text for example in self.examples):
            tool, outcome = (step.tool, step.outcome.value) if isinstance(step, Call) else ("", "")
            self.examples.append(Example(step.session, step.time, tool, outcome, text))


class Backtest(NamedTuple):
    rules: list[RuleResult]
    """In the order given."""
    calls: int
    prompts: int
    sessions: int


def backtest(project: Project, rules: Sequence[Rule], steps: Iterable[Step], examples: int = EXAMPLES) -> Backtest:
    """The rules need not be in the index. Raises RecallError for a pattern that cannot be used."""
    results = {rule: RuleResult(rule) for rule in rules}
    replay = Replay(project, list(results), load_config(project)[0].wrappers)
    kinds: Counter[type] = Counter()
    contexts: dict[tuple[str, str], int] = {}
    for step in steps:
        kinds[type(step)] += 1
        agent = (step.session, step.agent)
        context = contexts[agent] = contexts.get(agent, 0) + isinstance(step, Compaction)
        if matches := replay.matches(step):
            # A rule that matches both a call and its error has fired once.
            for match in {match.rule: match for match in reversed(matches)}.values():
                results[match.rule].add(step, context, match, examples)
    sessions = len({session for session, _ in contexts})
    return Backtest([results[rule] for rule in rules], kinds[Call], kinds[Prompt], sessions)


def _excerpt(step: Step, match: Match) -> str:
    pattern = match.rule.pattern
    if not isinstance(step, Call):
        return _around(pattern, step.text if isinstance(step, Prompt) else "")
    if match.trigger == "error":
        return f"{_around('', step.command or step.tool, _EXAMPLE_LENGTH // 2)} → {_around(pattern, step.output)}"
    if step.command:
        return _around(pattern.split()[0] if match.trigger == "command" else pattern, step.command)
    before = step.before()
    texts = (text for text in _new_texts(step.input) if text != before.file and pattern.lower() in text.lower())
    return ": ".join(filter(None, [_around("", before.file), _around(pattern, next(texts, ""))])) or step.tool


def _new_texts(fields: dict[str, object]) -> list[str]:
    edits = fields.get("edits")
    parts = [part for part in edits if isinstance(part, dict)] if isinstance(edits, list) else [fields]
    return [text for part in parts for name, text in part.items() if name != "old_string" and isinstance(text, str)]


def _around(pattern: str, text: str, length: int = _EXAMPLE_LENGTH) -> str:
    """Secrets go before the cut is made, since half of one is no longer recognised."""
    return _window(pattern, redact(_window(pattern, text, _SEARCHED_FOR_SECRETS)), length)


def _window(pattern: str, text: str, length: int) -> str:
    start = max(0, min(text.lower().find(pattern.lower()) - length // 4, len(text) - length))
    return "…" * bool(start) + text[start : start + length] + "…" * (start + length < len(text))
