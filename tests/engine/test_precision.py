import json

from bench.data import DATA, recorded_calls
from bench.precision import calls_with_a_lesson, command_rule_counts
from tests.engine.helpers import fires
from tests.world import needs_data

pytestmark = needs_data


def test_every_labelled_case():
    cases = [json.loads(line) for line in (DATA / "match-cases.jsonl").read_text(encoding="utf-8").splitlines()]
    assert cases
    assert [case["why"] for case in cases if fires(payload=case["payload"], **case["rule"]) != case["fires"]] == []


def test_command_rules_on_recorded_calls():
    right, found, labelled = command_rule_counts()
    assert right / found >= 0.995
    assert right / labelled >= 0.995


def test_the_starter_is_quiet_on_recorded_calls():
    assert 0 < calls_with_a_lesson("starter") < 0.01 * len(recorded_calls())
