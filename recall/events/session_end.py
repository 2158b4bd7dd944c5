"""The end of a context, at a compaction or with the session: the time to learn from it and to tidy."""

import os

from recall.events.session_start import restart_context
from recall.hosts.base import COMPACTION, SESSION_END, Event, Reply
from recall.project import Project, switches
from recall.session import cleanup, wording
from recall.session.faults import recorded
from recall.session.indexes import current_index
from recall.session.ledger import Ledger

# Together within the hooks' timeout of 15 s. Someone waits for a compaction, and nobody for the end of a session.
_SECONDS_A_STEP = 2
_SECONDS_TO_MINE = {COMPACTION: 3, SESSION_END: 8}


def handle(project: Project, payload: Event) -> Reply:
    if payload.kind == SESSION_END:
        cleanup.remove_old_state(project.state)
    if switches.off_files(project) or not (index := current_index(project)[0]).enabled:
        return Reply()
    if payload.ends_context:
        restart_context(project, payload, index, "compact")
    _settle_outcomes(project, payload)
    if payload.transcript_path and index.manifest()["learn"]:
        _mine(project, payload)
    if payload.kind == COMPACTION:
        return Reply(for_summary=wording.for_the_summariser(index.rules_of(Ledger(project.state, payload).fired)))
    files = index.manifest()["files"]
    if files["cards"] == files["records"] and os.path.exists(files["cards"]):
        _sink_unused_cards(project, payload)
    return Reply()


def _settle_outcomes(project: Project, payload: Event) -> None:
    with recorded(project.state, payload.kind):
        from recall.measuring.outcomes import settle

        settle(project, payload.transcript_path, _SECONDS_A_STEP)


def _mine(project: Project, payload: Event) -> None:
    with recorded(project.state, payload.kind):
        from recall.learning import mine_transcript

        mine_transcript(project, payload.transcript_path, _SECONDS_TO_MINE[payload.kind])


def _sink_unused_cards(project: Project, payload: Event) -> None:
    with recorded(project.state, payload.kind):
        from recall.memory import open_memory, tiers

        with open_memory(project, wait=_SECONDS_A_STEP) as memory:
            tiers.sink_unused(memory)
