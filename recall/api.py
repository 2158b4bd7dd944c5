"""The Python API. docs/python.md has an example of each part, and these names keep working in every release."""

from collections.abc import Sequence

from recall.build import build
from recall.homes import find_project
from recall.hosts.transcripts.finding import find_transcripts
from recall.hosts.transcripts.reader import Reader
from recall.learning.mining import learn
from recall.learning.review import accept, list_proposals, reject
from recall.measuring import backtest as measuring
from recall.measuring.backtest import Backtest
from recall.memory.card import Card
from recall.memory.handle import Memory, open_memory
from recall.memory.retrieval.ranking import search
from recall.memory.write.saving import save
from recall.model.match import Match
from recall.model.rule import Rule
from recall.problems import RecallError
from recall.project.layout import Project
from recall.rules.editing import add_rule, edit_rule, remove_rule
from recall.rules.steps import Step, play

__all__ = [
    "Backtest", "Card", "Match", "Memory", "Project", "RecallError", "Rule", "Step", "accept", "add_rule", "backtest",
    "edit_rule", "find_project", "learn", "list_proposals", "list_rules", "match", "open_memory", "reject",
    "remove_rule", "save", "search",
]  # fmt: skip


def list_rules(project: Project) -> list[Rule]:
    """The active rules of every source."""
    return [placed.rule for placed in build(project).rules]


def match(project: Project, *steps: Step | str) -> list[Match]:
    """The rules that fire on the last step, after the earlier ones. A string is a shell command, and none is run."""
    played = [Step("command", step) if isinstance(step, str) else step for step in steps]
    return play(project, build(project).index, played).matches if played else []


def backtest(project: Project, rules: Sequence[Rule] | None = None, paths: Sequence[str] = ()) -> Backtest:
    """Replay these rules, or the active ones, over the project's transcripts or those at `paths`."""
    steps = Reader(with_turns=True).read(find_transcripts(project, paths))
    return measuring.backtest(project, list_rules(project) if rules is None else rules, steps)
