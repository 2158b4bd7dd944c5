"""The detached process that `team.refresh` starts: it refreshes the local copy, and once a day sinks unused cards."""

from recall.memory import tiers
from recall.memory.handle import open_memory
from recall.memory.location import locate
from recall.memory.team.refresh import FAILURE, is_due, state_beside
from recall.problems import RecallError
from recall.project.config import load_config
from recall.project.layout import Project
from recall.project.state import State
from recall.text.digest import digest

_DAY = 24 * 60 * 60


def refresh(root: str, clone: str = "") -> None:
    """Brings the local copy up to date, unless another process is doing so."""
    project = Project(root, clone)
    state = state_beside(locate(project, load_config(project)[0]).file_for_hooks)
    with state.lock():
        try:
            _refresh_and_sink(project, state)
        except RecallError as error:
            state.replace(FAILURE, str(error).encode(errors="replace"))


def _refresh_and_sink(project: Project, state: State) -> None:
    with open_memory(project) as memory:
        memory.team_store().refresh()
        # The end of a session does this for SQLite, but a hook may not use the network.
        if is_due(state, sunk := f"sunk-{digest(project.root)}", _DAY):
            tiers.sink_unused(memory)
            state.write(sunk, b"\n")
