import pytest

from recall.problems import RecallError
from recall.project.config import load_config
from recall.project.config_editing import add_to_list, remove_from_list
from recall.project.layout import Project
from tests.world import write


@pytest.fixture
def config(world):
    return write(world.project / ".recall/config.yaml", "")


def home(config):
    return Project(str(config.parents[1])).home


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "mute: [new]\n"),
        ("# Ours\npause: false", "# Ours\npause: false\nmute: [new]\n"),
        ("mute: [a]  # why\n", "mute: [a, new]  # why\n"),
        ("```yaml\nmute: [a]\n```\n", "```yaml\nmute: [a, new]\n```\n"),
        ("mute: []\n", "mute: [new]\n"),
        ("mute:\npause: false\n", "mute: [new]\npause: false\n"),
        ("mute: # none yet\n", "mute: [new] # none yet\n"),
        ("Mute: a, b\n", "Mute: [a, b, new]\n"),
        ("mute:\n  - a  # why\n\n# End\n", "mute:\n  - a  # why\n  - new\n\n# End\n"),
        ("mute:\n- a", "mute:\n- a\n- new"),
        ("mute: [\n  a,  # why\n]\n", "mute: [\n  a, new,  # why\n]\n"),
    ],
)
def test_add_then_remove(config, before, after):
    write(config, before)
    project = Project(str(config.parents[1]))
    settings = load_config(project)
    assert add_to_list(project.home, "mute", "new")
    assert not add_to_list(project.home, "mute", "new")
    assert config.read_text() == after
    assert remove_from_list(project.home, "mute", "new")
    assert not remove_from_list(project.home, "mute", "new")
    assert load_config(project) == settings
    assert config.read_text().count("#") == before.count("#")


def test_every_mention_is_removed(config):
    write(config, "mute: [x, a, x]\nmute:\n  - x\n  # Next\n  - b\nmute: x\n")
    remove_from_list(home(config), "mute", "x")
    assert config.read_text() == "mute: [a]\nmute:\n  # Next\n  - b\nmute: []\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encoding_and_line_ends_are_kept_and_values_stay_text(config, encoding):
    write(config, "# café\r\nmute: [a]\r\n".encode(encoding))
    add_to_list(home(config), "mute", "*b], #c")
    assert config.read_bytes() == '# café\r\nmute: [a, "*b], #c"]\r\n'.encode(encoding)


@pytest.mark.parametrize("text", ["mute: [a\n", "- a\n", "{pause: false}\n", "mute: {a: b}\n", "pause: false\n...\n"])
def test_what_cannot_be_edited_is_left_alone(config, text):
    write(config, text)
    with pytest.raises(RecallError, match=r"config\.yaml"):
        add_to_list(home(config), "mute", "new")
    assert config.read_text() == text


def test_a_link_out_of_the_project_is_not_written_through(config, tmp_path):
    config.unlink()
    config.symlink_to(tmp_path / "outside.yaml")
    with pytest.raises(RecallError, match="link"):
        add_to_list(home(config), "mute", "new")
    assert not (tmp_path / "outside.yaml").exists()
