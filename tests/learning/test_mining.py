import json
import os

import pytest

from recall import learning
from recall.hosts.launch import this_install
from recall.learning import archive
from recall.learning.mining import forget, mine_transcript
from recall.memory.record_store import open_records
from tests.learning.helpers import add_session, fails, learned, missing_flag, project_of, rejected, triggers
from tests.transcripts import append, bash, said, session_file
from tests.world import row

SHIPIT = [("command", "shipit deploy", "--env")]
IN_A_HOOK = """
import sys
sys.path += sys.argv[2:]
from recall.homes import find_project
from recall.learning.mining import mine_transcript
print(mine_transcript(find_project(), sys.argv[1], 60))
"""


def test_a_second_run_reads_only_what_is_new(world):
    path, project = add_session(world, missing_flag()), project_of(world)
    size = path.stat().st_size
    assert learning.learn(project).bytes_read == size
    append(path, missing_flag(), sessionId="later")
    second, third = learning.learn(project), learning.learn(project)
    assert (second.bytes_read, second.new, triggers(second.proposals)) == (path.stat().st_size - size, 1, SHIPIT)
    assert (third.bytes_read, third.new, third.proposals) == (0, 0, second.proposals)


def test_a_fix_that_is_read_later_than_its_failure_counts(world):
    paths = [session_file(world, name, missing_flag()[:2]) for name in "ab"]
    assert learned(world) == []
    for path in paths:
        append(path, missing_flag()[2:])
    assert triggers(learned(world)) == SHIPIT


@pytest.mark.parametrize("is_first_deleted", [False, True])
def test_a_resumed_session_counts_once(world, is_first_deleted):
    records = [*missing_flag(), said("Never run git stash")]
    first = add_session(world, records)
    learned(world)
    if is_first_deleted:
        first.unlink()
        learned(world)
    assert [(proposal.pattern, proposal.sessions) for proposal in learned(world, records)] == [("git stash", 1)]


def test_evidence_outlasts_the_transcript(world):
    first = add_session(world, missing_flag())
    assert learned(world) == []
    first.unlink()
    (proposal,) = learned(world, missing_flag("api"))
    assert [item.call for item in proposal.evidence] == ["shipit deploy web", "shipit deploy api"]
    with open_records(project_of(world)) as records:
        assert len(records.all("learning-bookmark")) == 1


def test_the_archive_is_bounded_and_keeps_failures_longest(world, monkeypatch):
    monkeypatch.setattr(archive, "MAX_CHARACTERS", 9000)
    noise = [[record for step in range(50) for record in bash(f"echo {number} {step}")] for number in range(9)]
    assert triggers(learned(world, missing_flag(), *noise, missing_flag())) == SHIPIT
    failing = [record for step in range(300) for record in fails(f"other {step}", "oops")]
    assert triggers(learned(world, failing)) == SHIPIT
    with open_records(project_of(world)) as records:
        kept = archive.load(records).runs
    assert 0 < len(kept) < 90
    assert not any("shipit" in run.command for run in kept)


def test_fifteen_wait_at_a_time_and_the_commonest_come_first(world):
    def mistake(name):
        return fails(f"{name} up --all", "unknown flag: --all") + bash(f"{name} up")

    names = [f"tool{number}" for number in range(20)]
    proposals = learned(world, *map(mistake, [*names, *names, "tool17"]))
    assert (len(proposals), proposals[0].pattern) == (15, "tool17 up --all")
    learning.reject(project_of(world), proposals[0].id)
    result = learning.learn(project_of(world))
    assert (len(result.proposals), result.new, result.held_back) == (15, 1, 4)


def test_no_secret_is_stored(world):
    token = "ghp_" + "Zq7x" * 9
    wrong = f"TOKEN={token} frob up --all https://me:s3cretpw9@example.com"

    def session():
        records = fails(wrong, f"unknown flag: --all ({token})") + bash(wrong.replace(" --all", ""))
        records += bash("echo " + "x " * 990 + token) + rejected("Bash", {"command": wrong}, f"never send {token}")
        return [*records, said(f"Remember that the key is {token}")]

    proposals = learned(world, session(), session())
    for proposal in proposals:
        learning.accept(project_of(world), proposal.id)
    assert "frob up --all" in [proposal.pattern for proposal in proposals]
    files = [path for folder in (world.user_home, world.project) for path in folder.rglob("*") if path.is_file()]
    stored = b"".join(path.read_bytes() for path in files)
    assert b"Zq7x" not in stored
    assert b"s3cretpw9" not in stored


@pytest.mark.parametrize(
    ("existing", "is_proposed"),
    [
        (row("shipit", on="command", unless="--env"), False),
        (row("shipit deploy", on="command"), False),
        (row("--env is required", on="error"), False),
        (row("shipit", "Announce it in chat.", on="command"), True),
    ],
)
def test_what_a_rule_covers_is_not_proposed(world, existing, is_proposed):
    assert learned(world, missing_flag(), missing_flag())
    world.rules(existing)
    assert bool(learned(world)) == is_proposed


def test_forgetting_keeps_decisions(world):
    project = project_of(world)
    first, second = learned(world, missing_flag(), [*missing_flag(), said("Never run git stash")])
    learning.reject(project, first.id)
    forget(project)
    assert learning.list_proposals(project) == []
    assert learned(world) == [second]


def test_a_hook_mines_one_session_with_its_subagents(world):
    paths = [session_file(world, name, [said("hello")]) for name in "ab"]
    for name in "ab":
        session_file(world, f"{name}/subagents/agent-1", missing_flag())
    install = this_install()
    runs = [world.run([install.python, "-I", "-S", "-c", IN_A_HOOK, path, *install.folders]) for path in paths]
    assert [(run.stderr, json.loads(run.stdout)) for run in runs] == [(b"", 0), (b"", 1)]


def test_what_a_hook_has_no_time_for_is_left_for_the_next(world):
    path, project = add_session(world, [said("Never run git stash")]), project_of(world)
    assert mine_transcript(project, str(path), seconds=0) == 0
    assert mine_transcript(project, str(path), seconds=60) == 1


def test_a_hook_with_nothing_to_keep_makes_no_store(world):
    for path in (add_session(world, [said("hello")]), world.folder / "absent.jsonl", world.folder, ""):
        assert mine_transcript(project_of(world), os.fspath(path), seconds=60) == 0
    assert not world.user_home.exists()


def test_the_hooks_mine_and_the_next_session_tells_the_user(world):
    world.event("PreCompact", transcript_path=str(add_session(world, missing_flag())))
    world.event("SessionEnd", transcript_path=str(add_session(world, missing_flag())))
    reply = world.start(session_id="next")
    assert "1 proposal waits" in reply.pop("systemMessage")
    assert "proposal" not in json.dumps(reply)


def test_the_hooks_do_not_mine_when_told_not_to(world):
    world.config("learn: false")
    world.event("SessionEnd", transcript_path=str(add_session(world, [said("Never run git stash")])))
    assert learning.list_proposals(project_of(world)) == []
