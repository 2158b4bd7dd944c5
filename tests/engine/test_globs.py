import itertools
import subprocess

import pytest

from recall.engine.globs import expand_braces, list_matches, name_matches, path_matches, required_literals
from recall.problems import PatternError
from tests.world import git

PIECES = ["a", "*", "**", "*.py", "?", "[ab]", "[!a]*", "b*y", "\\*"]
GLOBS = [
    start + "/".join(pieces) + end
    for length in (1, 2)
    for pieces in itertools.product(PIECES, repeat=length)
    for start, end in (("", ""), ("/", ""), ("", "/"))
] + ["a/**/b.py", "**/a/*.py", "[a-c].py", "a/*/b.py"]
PATHS = ["/".join(names) for length in (1, 2, 3) for names in itertools.product(["a", "b.py", "c", "*"], repeat=length)]


def test_agrees_with_gitignore(tmp_path):
    git(tmp_path, "init", "-q")
    for number, glob in enumerate(GLOBS):
        (tmp_path / str(number)).mkdir()
        (tmp_path / str(number) / ".gitignore").write_text(glob + "\n")
    asked = [f"{number}/{path}" for number in range(len(GLOBS)) for path in PATHS]
    command = ["git", "check-ignore", "--no-index", "--stdin"]
    ignored = set(subprocess.check_output(command, input="\n".join(asked), cwd=tmp_path, text=True).splitlines())
    for number, glob in enumerate(GLOBS):
        for path in PATHS:
            assert path_matches(glob, path) == (f"{number}/{path}" in ignored), (glob, path)
            assert not path_matches(glob, path) or any(part in path for part in required_literals(glob))


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("*.{a,b}", {"*.a", "*.b"}),
        ("{a,b{c,d}}", {"a", "bc", "bd"}),
        ("{{name}}", {"{{name}}"}),
        ("a{,b}", {"a", "ab"}),
    ],
)
def test_braces(glob, expected):
    assert set(expand_braces(glob)) == expected


def test_too_many_braces_are_refused():
    with pytest.raises(PatternError, match="256"):
        expand_braces("{a,b}" * 40)


def test_a_list_splits_outside_braces_and_can_exclude():
    assert list_matches("docs/**, *.{ts,tsx}", "ui/a.tsx")
    assert not list_matches("*.py,!tests/", "tests/a.py")
    assert list_matches("!tests/", "src/a.py")


def test_many_wildcards_do_not_backtrack():
    assert not name_matches("*a?" * 50 + "b", "a" * 200)
    assert not path_matches("**/a/" * 30 + "b", "a/" * 100 + "c")


@pytest.mark.parametrize(("glob", "path"), [(r"src\/*.py", "src/a.py"), (r"[s]rc\\/a", "src\\/a"), ("a\\", "a\\")])
def test_a_backslash_at_the_end_of_a_name(glob, path):
    assert path_matches(glob, path)
    assert any(part in path for part in required_literals(glob))


def test_a_backwards_range_is_refused():
    with pytest.raises(PatternError, match="runs backwards"):
        required_literals("[z-a].py")
