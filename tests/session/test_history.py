"""The history keeps a few numbers. These tests hold it against a plain list of all that happened."""

from hypothesis import given, settings
from hypothesis import strategies as st

from bench.precision import NOWHERE, index_of
from recall.rules.steps import Step, play
from recall.sources.rules import make_rule

EVENTS = ["ran aa", "passed aa", "failed aa", "ran bb", "edited x.py", "read x.py", "said go"]
COMMANDS = {"aa": ["ran aa"], "bb": ["ran bb"], "touch x.py": ["edited x.py"], "cat x.py": ["read x.py"], "true": []}
agents = st.sampled_from(["", "", "helper"])
lines = st.lists(st.tuples(st.sampled_from([" && ", "; "]), st.sampled_from(list(COMMANDS))), min_size=1, max_size=3)
steps = st.one_of(
    st.tuples(st.just("command"), lines, agents, st.booleans()),
    st.tuples(st.sampled_from(["path", "read"]), st.just("x.py"), agents, st.booleans()),
    st.tuples(st.just("prompt"), st.sampled_from(["go", "wait"]), st.just(""), st.just(False)),
    st.tuples(st.just("compact"), st.just(""), agents, st.just(False)),
)
clauses = st.tuples(
    st.booleans(), st.sampled_from(EVENTS), st.integers(1, 3), st.sampled_from(["", "this turn", *EVENTS])
)


def text_of(line):
    return "".join(joint + command for joint, command in line).lstrip("&; ")


def add_line(log, line, agent, failed, count=None):
    for number, (_, command) in enumerate(line[:count]):
        has_passed = not failed and all(joint == " && " for joint, _ in line[number + 1 :])
        names = list(COMMANDS[command])
        if command == "aa" and has_passed:
            forget(log, "failed aa", agent)
        if command == "aa" and (failed or has_passed):
            names.append("failed aa" if failed else "passed aa")
        log.append((names, agent))


def forget(log, name, agent):
    log[:] = [([other for other in names if (other, who) != (name, agent)], who) for names, who in log]


def plainly(earlier, last, agent, clause):
    log = []
    for kind, what, who, failed in earlier:
        if kind == "command":
            add_line(log, what, who, failed)
        elif kind == "compact":
            forget(log, "read x.py", who)
        elif kind == "prompt":
            log += [(["turn"], ""), ([f"said {what}"], "")]
        elif not failed:
            log.append((["edited x.py" if kind == "path" else "read x.py"], who))
    add_line(log, last, agent, False, count=-1)
    is_negated, event, times, window = clause

    def places(name):
        is_own = name.startswith(("read", "failed"))
        return [at for at, (names, who) in enumerate(log) if name in names and (who == agent or not is_own)]

    if window in EVENTS and not places(window):
        return False
    start = max(places("turn" if window == "this turn" else window), default=-1)
    return (sum(at > start for at in places(event)) >= times) != is_negated


@settings(max_examples=400)
@given(st.lists(steps, max_size=8), lines, agents, clauses)
def test_a_condition_holds_exactly_when_a_plain_replay_says_so(earlier, line, agent, clause):
    is_negated, event, times, window = clause
    cell = f"{'not ' * is_negated}{event} {times} times {'since ' * (window in EVENTS)}{window}"
    index = index_of([make_rule({"pattern": "zz", "on": "command", "rule": "?", "only_if": cell})])
    last = [*line[:-1], (line[-1][0], "zz")]
    session = [
        Step(kind, text_of(what) if kind == "command" else what, subagent=who, failed=failed)
        for kind, what, who, failed in [*earlier, ("command", last, agent, False)]
    ]
    assert bool(play(NOWHERE, index, session).matches) == plainly(earlier, last, agent, clause)
