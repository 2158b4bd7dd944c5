from recall.memory import open_memory
from recall.project.layout import Project
from tests.memory.helpers import saved


def test_a_pin_reaches_the_model_at_the_start_in_a_subagent_and_after_compact(world, session):
    with open_memory(Project(str(world.project))) as memory:
        saved(memory, "PINNED directive.", pinned=True)
        saved(memory, "The invoice exporter needs RELATED fonts.")
    task = {"description": "Help", "prompt": "SUBTASK", "subagent_type": "general-purpose"}
    parent, child = session(
        [["Agent", task]], subagent=[[["Bash", {"command": "true"}]]], prompt="Mend the invoice exporter."
    )
    assert (parent[0].count("PINNED"), parent[0].count("RELATED"), child[0].count("PINNED")) == (1, 1, 1)
    session(prompt="/compact", flags=["--continue"])
    assert "hold for the whole session:\n- “PINNED directive.”" in session(flags=["--continue"])[0]
