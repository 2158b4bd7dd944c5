import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.text.json_data import from_json, to_json

texts = st.text() | st.sampled_from(["half \ud83d", "a name \udce9"])
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | texts,
    lambda inner: st.lists(inner) | st.dictionaries(texts, inner),
    max_leaves=8,
)


@given(values)
def test_every_value_comes_back_and_agrees_with_json(value):
    assert from_json(to_json(value)) == json.loads(to_json(value)) == from_json(json.dumps(value)) == value


@pytest.mark.parametrize("text", ["", "{", '{"a": }', "{} {}", '"\\x"', "[" * 100_000], ids=lambda text: text[:8])
def test_bad_json_is_a_value_error(text):
    with pytest.raises(ValueError, match=r"Expecting|Extra|escape|nested"):
        from_json(text)


def test_a_byte_order_mark_a_raw_line_end_and_a_stray_byte_are_forgiven():
    assert from_json(b'\xef\xbb\xbf{"a": "b\nc \xff"}\n') == {"a": "b\nc \ufffd"}
