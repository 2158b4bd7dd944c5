import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall import fastjson

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(values)
def test_agrees_with_json(value):
    assert fastjson.dumps(value) == json.dumps(value)
    assert fastjson.loads(json.dumps(value, ensure_ascii=False)) == value


@pytest.mark.parametrize("text", ["", "{", '{"a": }', "{} {}", '"\\x"', "[" * 100_000], ids=lambda text: text[:8])
def test_bad_json_is_a_value_error(text):
    with pytest.raises(ValueError, match=r"Expecting|Extra|escape|nested"):
        fastjson.loads(text)


def test_works_without_the_accelerator(monkeypatch):
    monkeypatch.setitem(sys.modules, "_json", None)
    assert fastjson.loads('\ufeff{"a": [1.5]}\n') == {"a": [1.5]}
