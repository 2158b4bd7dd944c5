"""Whether a draft's rows load, pass lint and do what its examples say."""

from collections.abc import Sequence

from recall.build import Build
from recall.matching.compiler import anchors_of, compile_index
from recall.matching.rule import Rule
from recall.matching.shell.programs import shared_programs
from recall.matching.warm_index import WarmIndex
from recall.problems import RecallError
from recall.project import Project
from recall.rules.drafts import FIRES, Draft, at, call_as_text, steps_of
from recall.rules.eval import Grader
from recall.rules.fixtures import Case
from recall.rules.lint import overlaps
from recall.rules.steps import play
from recall.sources import PlacedRule
from recall.sources.flaws import flaws_of
from recall.sources.gate import usable_rule
from recall.sources.trigger_guess import with_guessed_on


def rules_of(draft: Draft, wrappers: Sequence[str]) -> list[Rule]:
    programs, rules = shared_programs(list(wrappers)), []
    for number, cells in enumerate(draft.rows):
        with at(f"rows[{number}]"):
            rules.append(usable_rule(with_guessed_on(cells, programs), programs))
    return rules


def check_examples(project: Project, draft: Draft, rules: list[Rule], wrappers: Sequence[str]) -> list[Rule]:
    """Raises RecallError for the first that does not hold. Returns the rule that each call under `fires` fires."""
    index = WarmIndex(_compiled(rules, wrappers))
    grader, fired = Grader(project, rules, index), []
    for name, calls in draft.calls.items():
        for number, call in enumerate(calls):
            with at(f"{name}[{number}]"):
                steps = steps_of(call)
                if reason := grader.grade(Case(0, "", steps, "", name == FIRES, "")):
                    raise RecallError(f"on `{call_as_text(call)[:200]}`, {reason}")
            if name == FIRES:
                shown = play(project, index, steps).shown[0].rule
                fired.append(next(rule for rule in rules if rule.cells() == shown.cells()))
    return fired


def check_lint(project: Project, draft: Draft, rules: list[Rule], built: Build, home: str) -> None:
    """Raises RecallError for what `recall lint` would say once the rules were among the rows of `home`."""
    wrappers = list(built.config.wrappers)
    for number, rule in enumerate(rules):
        for flaw in flaws_of(rule, wrappers):
            fix = flaw.fix.replace(f"recall edit {rule.id} ", "set ")
            raise RecallError(f"rows[{number}]: {flaw.check}: {flaw.reason}; {fix}")
    # Only a row that sees one of the examples can cover these rules.
    played = [play(project, built.open(), steps_of(call)) for call in draft.calls[FIRES]]
    seeing = {match.rule.id for it in played for match in (*it.matches, *it.held_back())}
    near = [it for it in built.rules if it.rule.id in seeing and it.rule.home == home and not it.rule.derived]
    own = [PlacedRule(rule, "this draft's rows", number) for number, rule in enumerate(rules)]
    together = built._replace(rules=near + own, data=_compiled([it.rule for it in near + own], wrappers))
    for placed, flaw in overlaps(together, set()):
        if placed in own:
            remedy = "narrow or drop this row, or skip the statement if the other row says it all"
            raise RecallError(f"rows[{placed.line}]: {flaw.check}: {flaw.reason}; {remedy}")


def _compiled(rules: list[Rule], wrappers: Sequence[str]) -> bytes:
    programs = shared_programs(list(wrappers))
    return compile_index([(rule, anchors_of(rule, programs)) for rule in rules], wrappers=wrappers)
