import pytest

from recall.hosts.transcripts.reader import Reader
from recall.measuring import two_cores
from recall.measuring.backtest import backtest
from recall.project.layout import Project
from recall.sources.rules import make_rule
from tests.transcripts import bash, session_file

RULES = [
    make_rule({"rule": "Push with care.", "pattern": "git push", "on": "command"}),
    make_rule({"rule": "Test first.", "pattern": "git commit", "on": "command", "only_if": "not ran pytest"}),
]


def summary(found):
    rules = [
        (rule.firings, rule.sessions, rule.outcomes, [shown.text for shown in rule.examples]) for rule in found.rules
    ]
    return rules, found.calls, found.sessions


@pytest.mark.filterwarnings("ignore:.*multi-threaded")  # The threads are the test runner's.
@pytest.mark.parametrize("forked", [False, True])
def test_two_processes_count_as_one_does(world, monkeypatch, forked):
    monkeypatch.setattr(two_cores, "WORTH_A_PROCESS", 0)
    monkeypatch.setattr(two_cores.os, "cpu_count", lambda: 2)
    first = bash("git push origin first", "Exit code 1", failed=True)
    files = [str(session_file(world, "s0", first, bash("git commit")))]
    for number in range(1, 6):
        steps = [bash(f"git push origin b{number}"), bash("pytest" if number % 2 else "ls"), bash("git commit -a")]
        files.append(str(session_file(world, f"s{number}", *([first] if forked and number == 5 else []), *steps)))
    project = Project(str(world.project))
    shared = two_cores.backtest_files(project, RULES, 5, Reader(with_turns=True), files, lambda size: None)
    assert [rule.firings for rule in shared.rules] == [6, 3]
    assert summary(shared) == summary(backtest(project, RULES, Reader(with_turns=True).read(files), 5))
