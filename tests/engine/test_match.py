import pytest

from bench.precision import action_from, index_of
from recall.engine.matching import find_matches
from recall.sources.rules import make_rule
from tests.engine.helpers import call

CODE = "import os\n\nprint(os.name)\n"


@pytest.mark.parametrize(("pattern", "on"), [("print(", "content"), (r"print\(", "regex,content")])
@pytest.mark.parametrize(
    ("payload", "line"),
    [
        (call("Write", file_path="/project/src/a.py", content=CODE), 3),
        (call("Edit", file_path="/project/src/a.py", old_string="a", new_string=CODE), None),
    ],
    ids=["a write", "an edit does not say where it lands"],
)
def test_a_match_has_its_file_and_line(pattern, on, payload, line):
    index = index_of([make_rule({"pattern": pattern, "rule": "Log it.", "on": on})])
    [match] = find_matches(index, action_from({"cwd": "/project", **payload}, ()))
    assert (match.file, match.line) == ("src/a.py", line)
