import pytest

from recall.project.config import Config, load_config
from recall.project.layout import Project


def loaded(world):
    config, problems = load_config(Project(str(world.project)))
    return config, [str(problem) for problem in problems]


def test_lists_add_up_either_home_can_switch_off_and_else_the_project_wins(world):
    world.config("mute: [a]\npause: no\nrecent_mistakes: 3", user=True)
    world.config("mute:\n  - 0123e4\npause: true\nrecent_mistakes: 5\nwrappers: op run, chronic")
    expected = Config(pause=False, mute=("a", "0123e4"), recent_mistakes=5, wrappers=("op run", "chronic"))
    assert loaded(world) == (expected, [])


@pytest.mark.parametrize("text", ["", "# nothing", "---\n", "mute:\nenabled: ~"])
def test_an_empty_config_is_the_default(world, text):
    world.config(text)
    assert loaded(world) == (Config(), [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(world, encoding):
    world.config("Enabled:\xa0False\r\n".encode(encoding))
    assert loaded(world) == (Config(enabled=False), [])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("enable: false", "did you mean enabled?"),
        ("enabled: maybe", "true or false"),
        ("recent_mistakes: -1", "whole number"),
        ("mute: [[a]]", "list of words"),
        ("mute: {a: b}", "list of words"),
    ],
)
def test_a_bad_setting_is_named_and_the_others_hold(world, line, message):
    world.config(f"pause: false\n{line}")
    config, (problem,) = loaded(world)
    assert config == Config(pause=False)
    assert problem.startswith(".recall/config.yaml:2: ")
    assert message in problem


@pytest.mark.parametrize(
    ("text", "message"),
    [("mute:\n\t- a", ":2: it is not valid YAML"), ("enabled:false", "space after the colon"), ("[" * 5000, "nested")],
    ids=["tab", "no space", "deep"],
)
def test_a_file_that_cannot_be_read_is_named(world, text, message):
    world.config(text)
    config, (problem,) = loaded(world)
    assert config == Config()
    assert message in problem
