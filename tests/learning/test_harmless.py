"""A proposal teaches the usual fix for the same job, or none."""

from dataclasses import replace

import pytest

from recall import learning, memory
from recall.hosts.transcripts.steps import Call, Outcome
from recall.learning.gathering import gather
from recall.learning.mining import forget
from recall.learning.proposal import DRAFT, WAITING, DraftProposal
from recall.learning.review import KIND
from recall.memory.record_store import open_records
from tests.learning.helpers import fails, learned, missing_flag, project_of, triggers
from tests.transcripts import bash, call, said


def denied(command):
    return bash(command, f"Permission to use Bash with command {command} has been denied.", failed=True)


@pytest.mark.parametrize("opening", ["", "Another session says\n"])
def test_a_teammates_message_is_no_instruction(world, opening):
    message = f'{opening}<teammate-message teammate_id="lead">\nNever edit CLAUDE.md\n</teammate-message>'
    assert learned(world, [said(message)]) == []


@pytest.mark.parametrize("wrapper", ["rtk", "zap"])
def test_the_fix_is_the_usual_one_for_the_same_job(world, wrapper):
    def session(*then):
        failure = fails(f"{wrapper} bun run test", "error: unrecognized subcommand 'bun'")
        return failure + [record for command in then for record in bash(command)]

    other = f"{wrapper} git status"
    (proposal,) = learned(world, session(other), session(other, "bun run test"), session("bun run test"))
    assert proposal.pattern.startswith(f"{wrapper} bun")
    assert proposal.rule.endswith("This worked: `bun run test`")


@pytest.mark.parametrize(
    ("wrong", "error", "fixes"),
    [
        ("make lint", "No rule to make target 'lint'.", ["make docs", "make dist"]),
        ("frob up --all", "unknown flag: --all", ["sudo frob up"] * 2),
        ("frob up --all", "unknown flag: --all", ["rm -rf data && frob up"] * 2),
        ("frob sync", "the tree is not in order", ["git reset --hard"] * 3),
    ],
)
def test_an_unsure_or_drastic_fix_is_only_evidence(world, wrong, error, fixes):
    (proposal,) = learned(world, *(fails(wrong, error) + bash(fix) for fix in fixes))
    assert "worked" not in proposal.rule
    assert [item.fix for item in proposal.evidence] == fixes


def test_a_change_of_folder_is_advice_on_the_failing_command_alone(world):
    chain = "git add x && git commit --amend -m 'a b' && git push -f"
    sessions = [fails(chain, "fatal: pathspec 'x' did not match any files") + bash(f"cd /a/b && {chain}") for _ in "ab"]
    (proposal,) = learned(world, *sessions)
    assert proposal.rule.endswith("Check which folder the shell is in. This worked: `cd …/b && git add x`")


def test_a_cd_that_came_with_the_fix_is_kept(world):
    sessions = [fails("frob up --all", "unknown flag: --all") + bash("cd web && frob up && git push") for _ in "ab"]
    assert learned(world, *sessions)[0].rule.endswith("`cd web && frob up`")


@pytest.mark.parametrize("programs", [("node a.js", "node b.js"), ("frob build", "frob build")])
def test_missing_files_with_no_common_cause_teach_nothing(world, programs):
    sessions = [
        fails(command, f"Error: ENOENT: no such file or directory, open '{file}'") + bash(f"cd {folder} && {command}")
        for command, file, folder in zip(programs, ("a.json", "b.txt"), ("web", "api"), strict=True)
    ]
    assert learned(world, *sessions) == []


def test_a_one_off_name_becomes_a_placeholder(world):
    error = "fatal: the option --base is required"
    sessions = [
        fails("frob pr", error) + bash(f"frob pr --base main --head {name}") for name in ("fix-12", "ann/login")
    ]
    assert learned(world, *sessions)[0].rule.endswith("`frob pr --base main --head <name>`")


@pytest.mark.parametrize(("form", "shown"), [('-c "{}"', "-c …"), ("- <<'EOF'\n{}\nEOF", "- <<…")])
def test_a_script_is_not_quoted(world, form, shown):
    arguments = form.format("\n".join(f"print({number})" for number in range(6)))
    error = "zsh: command not found: python"
    (proposal,) = learned(world, *(fails(f"python {arguments}", error) + bash(f"python3 {arguments}") for _ in "ab"))
    assert proposal.rule.endswith(f"This worked: `python3 {shown}`")


@pytest.mark.parametrize("then", ["gh pr merge {} --squash", "gh pr merge {} | cat", "gh pr checks {} --watch"])
def test_a_flag_that_every_failure_had_is_in_the_pattern(world, then):
    error = "GraphQL: Pull request is in clean status (enablePullRequestAutoMerge)"
    sessions = [fails(f"gh pr merge {number} --auto", error) + bash(then.format(number)) for number in (7, 8, 9)]
    assert triggers(learned(world, *sessions)) == [("command", "gh pr merge --auto", "")]


@pytest.mark.parametrize("failed", [True, False])
@pytest.mark.parametrize(
    ("command", "output", "remedy"),
    [
        ("cd api; ls", "/bin/bash: line 1: cd: api: No such file or directory", "absolute path"),
        ("cd api; ls", "(eval):cd:1: no such file or directory: api", "absolute path"),
        ("frob; echo ===", "(eval):1: == not found", "Quote it"),
        ("frob *.x | head", "(eval):1: no matches found: *.x", "Quote the word"),
    ],
)
def test_the_shells_own_errors_have_a_fixed_remedy(world, command, output, remedy, failed):
    (proposal,) = learned(world, *(bash(command, f"{output}\n2 errors", failed=failed) for _ in "ab"))
    assert remedy in proposal.rule
    learning.accept(project_of(world), proposal.id)
    reply = world.event("PostToolUseFailure", tool_name="Bash", tool_input={"command": command}, error=output)
    assert remedy in str(reply)


def test_a_shell_error_in_a_printed_log_is_not_this_calls(world):
    assert learned(world, *(bash("cat ci.log", "bash: cd: api: No such file or directory") for _ in "ab")) == []


def test_a_denied_command_and_the_projects_way_make_a_proposal(world):
    (proposal,) = learned(world, *(denied(f"python {name}.py") + bash(f"uv run python {name}.py") for name in "xy"))
    assert triggers([proposal]) == [("command", "python", "uv run")]
    assert "denied by a permission rule" in proposal.rule


@pytest.mark.parametrize(
    ("wrong", "evasion"),
    [("git push", "git -C . push"), ("curl x.test", "wget x.test"), ("rm a", "uv run rm a"), ("frob", "env frob")],
)
def test_evading_a_permission_rule_is_never_taught(world, wrong, evasion):
    assert learned(world, *(denied(wrong) + bash(evasion) for _ in "abc")) == []


def test_an_mcp_call_that_fails_the_same_way(world):
    tool, error = "mcp__tracker__create", "Error: the argument team is required"
    sessions = [call(tool, {"title": name}, error, True) + call(tool, {"title": name, "team": "a"}) for name in "ab"]
    assert learned(world, sessions[0]) == []
    (proposal,) = learned(world, sessions[1])
    assert (proposal.on, proposal.pattern) == ("error", "the argument team is required")
    assert proposal.rule.endswith("It worked with `team`.")


def test_calls_that_the_host_refuses(world):
    def session(name):
        refusal = "<tool_use_error>File is in a directory that is denied by your permission settings.</tool_use_error>"
        records = call("Write", {"file_path": f"{world.project}/gen/{name}.ts"}, refusal, True)
        records += call("mcp__db__drop", {}, "Permission to use mcp__db__drop has been denied.", True)
        unread = "<tool_use_error>File has not been read yet. Read it first before writing to it.</tool_use_error>"
        return records + call("Write", {"file_path": f"{world.project}/a.py"}, unread, True)

    found = triggers(learned(world, session("a"), session("b")))
    assert sorted(found) == [("path", "gen/**", ""), ("tool", "mcp__db__drop", "")]


def test_a_rejected_patch_is_tied_to_its_file(world):
    patch = "*** Begin Patch\n*** Update File: gen/client.ts\n@@\n-a\n+b\n*** End Patch"
    step = Call("1", "s", "", str(world.project), "", "Edit", {"patch": patch}, outcome=Outcome.REJECTED)
    step.words = "that is generated, change the schema instead"
    assert [remark.subject for remark in gather([step], project_of(world))] == ["gen/client.ts"]


def test_what_looks_random_in_a_command_is_masked(world):
    wrong = "frob up --all Zq7xK2mP9vLw4RtY8bNc"
    (proposal,) = learned(
        world, *(fails(wrong, "unknown flag: --all") + bash(wrong.replace("--all", "")) for _ in "ab")
    )
    assert "Zq7x" not in repr(proposal)


def test_a_proposal_that_a_card_covers_stays_and_names_it(world):
    (before,) = learned(world, missing_flag(), missing_flag())
    trigger = {"pattern": "shipit deploy", "on": "command", "unless": "--env"}
    with memory.open_memory(project_of(world)) as opened:
        card = memory.save(opened, {"content": "Deploys with shipit need an environment.", "triggers": [trigger]}).card
    (after,) = learned(world)
    assert (after.id, after.rule) == (before.id, before.rule)
    assert card.id in after.evidence[-1].fix
    assert learned(world) == [after]


def test_mining_and_forgetting_leave_drafts_alone(world):
    project, draft = project_of(world), DraftProposal("d1", "frob", "command", "", "Do not.", DRAFT, 0, [], None)
    draft = replace(draft, rows=[{"pattern": "frob", "kind": "rule", "rule": "Do not."}])
    with open_records(project) as records:
        records.put(KIND, draft.id, draft.to_json(), WAITING)
    assert learned(world, missing_flag(), missing_flag())
    assert draft in learning.list_proposals(project)
    forget(project)
    assert learning.list_proposals(project) == [draft]
