import pytest

from recall.engine.conditions.parser import parse_condition
from recall.engine.shell.programs import programs_with
from recall.problems import RecallError
from recall.sources.flaws import flaws_of
from recall.sources.gate import usable_rule


def rule(only_if, pattern="git commit", on="command", **cells):
    return usable_rule(
        {"pattern": pattern, "on": on, "rule": "A lesson.", "only_if": only_if, **cells}, programs_with()
    )


def test_a_cell_is_read_into_clauses():
    first, second, third = parse_condition(
        'NOT ran npm run a | make  b 2 times since edited *.ts and said "a and b|c"|d this turn and arg a.b X OR Y'
    )
    assert (first.is_negated, first.word, first.choices, first.times) == (
        True,
        "ran",
        ("npm run a", "make b"),
        2,
    )
    assert (first.since.word, first.since.choices) == ("edited", ("*.ts",))
    assert (second.choices, second.is_this_turn) == (("a and b|c", "d"), True)
    assert (third.name, third.choices) == ("a.b", ("X OR Y",))


@pytest.mark.parametrize(
    ("cell", "named"),
    [
        ("not run pytest", "`run`.*did you mean ran"),
        ("ran", "after `ran`.*a command"),
        ("ran a or ran b", "`or`.*two rows"),
        ("ran a and", "after `and`"),
        ("ran a since branch main", "`branch`.*an event"),
        ("ran a this session", "`session`.*`turn`"),
        ("ran a 0 times", "`0`"),
        ("ran a three times", "`three`"),
        ("ran a since edited b this turn", "`this`"),
        ("branch main this turn", "`this`"),
        ("branch main master", "`master`"),
        ("new file", "`file`"),
        ("arg sql", "a text"),
        ("edited a|", "empty choice"),
        ('said "open', "closing"),
        ("ran cd a && b", "cd a && b"),
    ],
)
def test_a_bad_cell_names_the_word_at_fault(cell, named):
    with pytest.raises(RecallError, match=named):
        rule(cell)


def test_a_stop_on_every_turn_and_an_unknown_rearm_are_bad_rows():
    with pytest.raises(RecallError, match="every turn"):
        rule("", "*", "stop")
    with pytest.raises(RecallError, match="did you mean turn"):
        rule("", rearm="trun")


@pytest.mark.parametrize(
    ("cell", "is_dead"),
    [
        ("ran a and not ran a", True),
        ("passed a this turn and not ran a", True),
        ("created a and not edited a", True),
        ("ran a since ran a", True),
        ("branch main and branch dev", True),
        ("subagent a and not subagent", True),
        ("new", True),
        ("edited ~/notes.md", True),
        ("ran a and not ran a this turn", False),
        ("ran a and not passed a", False),
        ("ran a and not ran a 3 times", False),
        ("branch rel/* and branch */1", False),
        ("subagent and not subagent a", False),
    ],
)
def test_lint_knows_conditions_that_cannot_hold(cell, is_dead):
    assert [flaw.check for flaw in flaws_of(rule(cell), ())] == (["dead"] if is_dead else [])
