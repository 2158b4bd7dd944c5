"""The end of a context, at a compaction or with the session: the time to learn from it and to tidy."""

from functools import partial

from recall.engine import wording
from recall.events.session_start import restart_context
from recall.hosts.registry import host_named
from recall.learning.mining import mine_transcript
from recall.measuring.outcomes.settling import settle
from recall.memory import tiers
from recall.memory.handle import open_memory
from recall.model.event import Event, EventKind
from recall.model.reply import Effect, Reply
from recall.project.layout import Project
from recall.session import cleanup
from recall.session.record import SessionRecord
from recall.session.snapshot import Snapshot

# Together within the hooks' timeout of 15 s. Someone waits for a compaction, and nobody for the end of a session.
_SECONDS_A_STEP = 2
_SECONDS_TO_MINE = {EventKind.COMPACTION: 3, EventKind.SESSION_END: 8}


def handle(project: Project, snapshot: Snapshot | None, event: Event, record: SessionRecord) -> Reply:
    if event.kind == EventKind.SESSION_END:
        cleanup.remove_old_state(project.state)
    if not snapshot:
        return Reply()
    record.afterwards.append(partial(settle, project, event.transcript_path, _SECONDS_A_STEP))
    if event.transcript_path and snapshot.config.learn:
        record.afterwards.append(partial(mine_transcript, project, event.transcript_path, _SECONDS_TO_MINE[event.kind]))
    if event.kind == EventKind.SESSION_END:
        if snapshot.has_store and not snapshot.has_team_store:
            record.afterwards.append(partial(_sink_unused_cards, project))
        return Reply()
    if not host_named(event.host).restarts_after_compaction:
        restart_context(project, snapshot, event, record, "compact")
    return Reply(wording.for_the_summariser(snapshot.index.rules_of(record.shown.fired)), Effect.SUMMARISE)


def _sink_unused_cards(project: Project) -> None:
    with open_memory(project, wait=_SECONDS_A_STEP) as memory:
        tiers.sink_unused(memory)
