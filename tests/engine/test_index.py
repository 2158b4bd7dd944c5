"""The index only saves work: it must give what checking every rule would give."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.precision import action_from, index_of, matching
from recall.engine.index import anchors_of
from recall.engine.matching import find_matches
from recall.engine.shell.programs import programs_with
from recall.engine.triggers.table import TRIGGERS, hits_of
from recall.problems import RecallError
from recall.sources.rules import make_rule
from tests.engine.helpers import call

PROGRAMS = programs_with()


def phrases(pieces, separator, longest):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=longest).map(separator.join)


def assert_same_as_checking_each(cells, payload):
    anchored = []
    for pattern, on in cells:
        with contextlib.suppress(RecallError):
            rule = make_rule({"pattern": pattern, "rule": "x", "on": on})
            anchored.append((rule, anchors_of(rule, PROGRAMS)))
    action = action_from({"cwd": "/project", **payload})
    expected = sorted(rule.id for rule, _ in anchored if any(hits_of(rule, action)))
    assert sorted(match.rule.id for match in find_matches(index_of(rule for rule, _ in anchored), action)) == expected


TEXT = ["ab", "Ab", "c", " ", "/", "é", "İ", "数", "🔥", "_", "."]


@settings(max_examples=300)
@given(
    st.lists(st.tuples(phrases([*TEXT, "*", "?", "{c,ab}"], "", 4), st.sampled_from(list(TRIGGERS))), max_size=25),
    phrases(TEXT, "", 12),
    phrases(TEXT, "", 60),
)
def test_text_and_paths(cells, short, long):
    for payload in (
        call("Write", file_path=f"/project/{short}", content=long),
        call("Read", file_path=f"/project/{short}"),
        call(short),
        {"prompt": long},
        {"error": short},
    ):
        assert_same_as_checking_each(cells, payload)


STARTS = ["git push", "git branch", "npm i", "npm install", "npm run test", "npm t", "go test", "python3 -m pip"]
STARTS += ["pip3", "sudo rm", "g*", "A=1 rm"]
WORDS = [
    "-f",
    "--force",
    "-uf",
    "-D",
    "-d",
    "-race",
    "--race",
    "--tags=x",
    "--tags",
    "ma'in'",
    "main",
    "m*",
    "--for*",
    "$V",
]
commands = st.builds(
    lambda start, words: " ".join([start, *words]),
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(WORDS), max_size=2),
)


@settings(max_examples=300)
@given(st.lists(commands, max_size=20), st.lists(commands, min_size=1, max_size=3).map(" && ".join))
def test_commands(patterns, command):
    assert_same_as_checking_each([(pattern, "command") for pattern in patterns], call("Bash", command=command))


def test_matches_come_in_order_of_importance():
    rules = [
        make_rule({"pattern": "a long derived one", "rule": "x"}, derived=True),
        make_rule({"pattern": "a lo", "rule": "x"}),
        make_rule({"pattern": "a long", "rule": "x"}),
        make_rule({"pattern": "a", "rule": "x", "mode": "pause"}),
    ]
    action = action_from(call("Bash", command="a long derived one"))
    assert [match.rule.pattern for match in find_matches(index_of(rules), action)] == [
        rule.pattern for rule in reversed(rules)
    ]


def command_index(pattern):
    return index_of([make_rule({"pattern": pattern, "rule": "Take care.", "on": "command"})])


@pytest.mark.parametrize(
    ("pattern", "command"),
    [
        ("git --force", "git push -f"),
        ("podman rm --force", "podman rm -f db"),
        ("docker-compose down --volumes", "docker-compose down -v"),
        ("egrep --recursive", "egrep -r x ."),
        ("g*t push --force", "git push -f"),
    ],
)
def test_a_long_flag_is_found_by_its_short_spelling(pattern, command):
    assert len(matching(command_index(pattern), call("Bash", command=command))) == 1


@pytest.mark.parametrize(("pattern", "command"), [("git add .", "git diff a.py"), ("git --error", "git status")])
def test_a_call_that_lacks_an_argument_is_not_parsed(pattern, command):
    assert not command_index(pattern).rule_literals.candidates(action_from(call("Bash", command=command)))
