"""Lists the lessons with what became of each, and turns one into TSV rows. The dashboard calls these too."""

from typing import Literal, NamedTuple

from recall.matching.rule import NOTE, Rule
from recall.problems import Problem, RecallError
from recall.project.config import load_config
from recall.project.homes import Project
from recall.rules.editing import add_rules, programs_of
from recall.sources.catalogue import Catalogue
from recall.sources.gate import usable_rule
from recall.sources.lesson import Lesson
from recall.sources.rules import PlacedRule
from recall.sources.trigger_guess import with_guessed_on
from recall.sources.tsv import reader

State = Literal["derived", "promoted", "muted"]


class Standing(NamedTuple):
    lesson: Lesson
    rules: list[tuple[Rule, State]]
    """Its derived rules, and the rows that were promoted from it. Empty for a lesson that has no trigger."""


class Listing(NamedTuple):
    lessons: list[Standing]
    problems: list[Problem]


def list_lessons(project: Project) -> Listing:
    """Every lesson, with or without a trigger. Writes nothing."""
    config, problems = load_config(project)
    if not config.derive:
        return Listing([], problems)
    catalogue = Catalogue(project, config)
    rows: dict[str, list[Rule]] = {}
    for found in reader.read_rules(project, config):
        if isinstance(found, PlacedRule):
            for name in (found.rule.id, found.rule.lesson):
                rows.setdefault(name, []).append(found.rule)
    standings = [Standing(lesson, _rules_of(lesson, rows, set(config.mute))) for lesson in sorted(catalogue.lessons)]
    return Listing(standings, problems + catalogue.problems)


def promote(
    project: Project,
    id: str,
    *,
    pattern: str = "",
    on: str = "",
    mode: str = NOTE,
    user: bool = False,
    unless: str = "",
    **limits: str,
) -> list[PlacedRule]:
    """Add a row for each trigger of a lesson, or for the one given. `id` is a lesson's or a rule's, or FILE:LINE."""
    standing = _find(project, id)
    lesson, limits = standing.lesson, {**limits, "unless": unless}
    programs = programs_of(project)
    if pattern:
        chosen = [with_guessed_on({"pattern": pattern, "on": on, **limits}, programs)]
    else:
        chosen = [
            rule.cells() | {name: cell for name, cell in limits.items() if cell} for rule in _promotable(standing, id)
        ]
    # With no line number the source stays true as the file grows, and the rows are the same lesson as before.
    common = {"kind": lesson.kind, "source": lesson.source, "rule": lesson.rule, "mode": mode}
    rules = [usable_rule({**cells, **common}, programs) for cells in chosen]
    return add_rules(project, rules, user=user)


def _rules_of(lesson: Lesson, rows: dict[str, list[Rule]], muted: set[str]) -> list[tuple[Rule, State]]:
    rules = {rule.id: rows.get(rule.id, [rule])[0] for rule in lesson.rules()}
    rules |= {rule.id: rule for rule in rows.get(lesson.id, ())}
    return [
        (rule, "muted" if muted & {rule.id, rule.lesson} else "derived" if rule.derived else "promoted")
        for rule in rules.values()
    ]


def _find(project: Project, id: str) -> Standing:
    for standing in list_lessons(project).lessons:
        lesson = standing.lesson
        if id in (lesson.id, f"{lesson.source}:{lesson.line}", *(rule.id for rule, _ in standing.rules)):
            return standing
    raise RecallError(f"no lesson has the id {id[:80]!r}; `recall lessons` shows the ids")


def _promotable(standing: Standing, id: str) -> list[Rule]:
    named = [(rule, state) for rule, state in standing.rules if rule.id == id] or standing.rules
    if rules := [rule for rule, state in named if state == "derived"]:
        return rules
    if not named:
        raise RecallError("this lesson has no trigger; give it one with --pattern and --on")
    if any(state == "promoted" for _, state in named):
        raise RecallError("this lesson is in the index already; to give it another trigger, pass --pattern")
    raise RecallError(f"it is muted, so nothing was added; run `recall unmute {id}` first")
