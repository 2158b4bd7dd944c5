"""The lexer must find the same programs, with as many arguments, as a full grammar does."""

from collections import Counter

import tree_sitter_bash
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from tree_sitter import Language, Parser

from bench.data import recorded_calls
from recall.engine.shell.lexer import BashLexer, Budget, UnparsableError
from recall.engine.shell.programs import programs_with
from recall.engine.shell.script import Script
from tests.world import needs_data

PARSER = Parser(Language(tree_sitter_bash.language()))
# The grammar gives these nodes of their own, or sees a program where bash sees a keyword.
NOT_COMPARED = {"[", "test", "export", "local", "declare", "readonly", "typeset", "unset", "time"}


def is_compared(name):
    return name not in NOT_COMPARED and name.replace("-", "").replace("/", "").replace(".", "").isalnum()


def by_tree_sitter(text):
    root = PARSER.parse(text.encode()).root_node
    if root.has_error:
        return None
    found, waiting = Counter(), [root]
    while waiting:
        node = waiting.pop()
        waiting += node.children
        if node.type == "command" and is_compared(name := node.child_by_field_name("name").text.decode()):
            found[name, len(node.children_by_field_name("argument"))] += 1
    return found


def by_our_lexer(text):
    commands = []
    try:
        BashLexer(text, Budget(), commands).read_commands()
    except UnparsableError:
        return None
    return Counter(
        (found.words[0], len(found.words) - 1) for found in commands if found.words and is_compared(found.words[0])
    )


DATA_WORDS = ["x", "-f", "a#b", "'p; q'", '"r && s"', "\\;", "'$(no)'", '"it\'s"', "$v", "${v:-w}", "done", "$'t\\'u'"]
SHAPES = [
    "{}; {}", "{} && {}", "{} || {}", "{} | {}", "{}\n{}", "( {}; {} )", "{{ {}; {}; }}", "if {}; then {}; fi",
    "while {}; do {}; done", "for v in a b; do {}; {}; done", "case $v in a | b) {} ;; *) {} ;; esac",
    "echo $( {} ) && {}", 'echo "a $( {} ) b"; {}', "diff <( {} ) <( {} )", "{} # it's; no\n{}", "V=$( {} ); {}",
    "{{ f() {{ {}; }}; {}; }}", "{{ {}\ncat <<'END'\ndon't (no $(no)\nEND\n{}; }}",
]  # fmt: skip
simple_commands = st.builds(
    lambda name, words: " ".join([name, *words]),
    st.sampled_from(["git", "rm", "./run.sh", "A=1 make"]),
    st.lists(st.sampled_from(DATA_WORDS), max_size=3),
)
scripts = st.recursive(
    simple_commands, lambda inner: st.builds(str.format, st.sampled_from(SHAPES), inner, inner), max_leaves=6
)


@settings(max_examples=400)
@given(scripts)
def test_generated_scripts(script):
    expected = by_tree_sitter(script)
    assume(expected is not None)
    assert by_our_lexer(script) == expected


@needs_data
def test_recorded_commands():
    commands = {call["tool_input"].get("command", "") for call in recorded_calls() if call["tool_name"] == "Bash"}
    compared = [(command, expected) for command in commands if (expected := by_tree_sitter(command)) is not None]
    differing = [command for command, expected in compared if by_our_lexer(command) != expected]
    assert len(compared) > 0.99 * len(commands)
    assert len(differing) <= 0.001 * len(compared), differing[:5]


FRAGMENTS = [*" \n\t;&|()<>{}'\"`$\\#=!@*-", "<<", "E", "$(", "${", "case ", " in ", "esac", "for ", "do ", "[[ ", "]]"]
FRAGMENTS += [
    "bash -c ",
    "eval ",
    "find -exec ",
    "sudo ",
    "python -m",
    "npm run test",
    "@'\n",
    "<#",
    "$env:",
    "\ud800",
    "2",
]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join), st.booleans())
def test_short_nonsense_ends_by_itself_and_raises_nothing(text, is_powershell):
    assert Script(text, programs_with(), is_powershell).fault != "it is too long"
