"""Whether a draft's rows load, pass lint and do what its examples say."""

from recall.build import Build
from recall.engine.index import RuleIndex
from recall.engine.shell.programs import programs_with
from recall.model.rule import Rule
from recall.problems import RecallError
from recall.project.layout import Project
from recall.rules.drafts import FIRES, Draft, at, call_as_text
from recall.rules.eval import Grader
from recall.rules.fixtures import Case, steps_in
from recall.rules.lint import overlaps
from recall.rules.steps import play
from recall.sources.flaws import flaws_of
from recall.sources.gate import usable_rule
from recall.sources.rules import PlacedRule
from recall.sources.trigger_guess import with_guessed_on


def rules_of(draft: Draft, wrappers: tuple[str, ...]) -> list[Rule]:
    programs, rules = programs_with(wrappers), []
    for number, cells in enumerate(draft.rows):
        with at(f"rows[{number}]"):
            rules.append(usable_rule(with_guessed_on(cells, programs), programs))
    return rules


def check_examples(project: Project, draft: Draft, rules: list[Rule], wrappers: tuple[str, ...]) -> list[Rule]:
    """Raises RecallError for the first that does not hold. Returns the rule that each call under `fires` fires."""
    index = RuleIndex.of(rules, wrappers)
    grader, fired = Grader(project, rules, index), []
    for name, calls in draft.calls.items():
        for number, call in enumerate(calls):
            with at(f"{name}[{number}]"):
                steps = steps_in(call)
                if reason := grader.grade(Case(0, "", steps, "", name == FIRES, "")):
                    raise RecallError(f"on `{call_as_text(call)[:200]}`, {reason}")
            if name == FIRES:
                fired.append(play(project, index, steps).shown[0].rule)
    return fired


def check_lint(project: Project, draft: Draft, rules: list[Rule], built: Build, home: str) -> None:
    """Raises RecallError for what `recall lint` would say once the rules were among the rows of `home`."""
    wrappers = built.config.wrappers
    for number, rule in enumerate(rules):
        for flaw in flaws_of(rule, wrappers):
            fix = flaw.fix.replace(f"recall edit {rule.id} ", "set ")
            raise RecallError(f"rows[{number}]: {flaw.check}: {flaw.reason}; {fix}")
    # Only a row that sees one of the examples can cover these rules.
    played = [play(project, built.index, steps_in(call)) for call in draft.calls[FIRES]]
    seeing = {match.rule.id for it in played for match in (*it.matches, *it.held_back())}
    near = [it for it in built.rules if it.rule.id in seeing and it.rule.home == home and not it.rule.derived]
    own = [PlacedRule(rule, "this draft's rows", number) for number, rule in enumerate(rules)]
    together = RuleIndex.of([it.rule for it in near + own], wrappers)
    for placed, flaw in overlaps(near + own, together, set()):
        if placed in own:
            remedy = "narrow or drop this row, or skip the statement if the other row says it all"
            raise RecallError(f"rows[{placed.line}]: {flaw.check}: {flaw.reason}; {remedy}")
