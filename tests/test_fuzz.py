import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recall.matching.compiler import _literal_table
from recall.matching.index import DamagedIndexError, LiteralTable
from tests import fuzz

SEEDS = [(parser, seed) for parser, seeds in fuzz.seeds().items() for seed in seeds]


@pytest.mark.parametrize(("parser", "seed"), SEEDS, ids=[parser.__name__ for parser, _ in SEEDS])
@settings(max_examples=30)
@given(st.floats(0, 1), st.integers(0, 8), st.binary(max_size=4))
def test_a_seed_with_a_few_bytes_changed(parser, seed, place, removed, added):
    start = int(place * len(seed))
    parser(seed[:start] + added + seed[start + removed :])


def test_an_index_whose_literals_were_wiped_misses_nothing_or_is_seen_to_be_damaged():
    table = LiteralTable(memoryview(bytearray(_literal_table({"verify": [0]}))))
    table.literals.offsets[1] = 0
    assert table.select("verify") == {0}
    with pytest.raises(DamagedIndexError):
        table.select("verify " * 50_000)
