import json

import pytest

DRAFT = {
    "rule": "Install with pnpm.",
    "rows": [{"pattern": "npm install", "on": "command"}],
    "fires": ["npm i"],
    "silent": ["pnpm install"],
}


@pytest.mark.parametrize("arguments", [DRAFT, {"drafts": DRAFT}, {"drafts": json.dumps(DRAFT)}])
def test_a_correction_becomes_a_rule_once_it_is_accepted(agent, world, arguments):
    answer = agent("rule_propose", **arguments)
    assert (answer["result"], world.bash("npm i")) == ("proposed", {})
    world.cli("review", "--accept", answer["id"])
    assert "Install with pnpm." in str(world.bash("npm i"))


def test_each_draft_of_a_list_has_its_answer(agent):
    answers = agent("rule_propose", drafts=[{**DRAFT, "silent": ["npm i"]}, DRAFT, {}])["results"]
    assert [answer["result"] for answer in answers] == ["refused", "proposed", "refused"]
