"""The per-call path: a tool call, its result or a prompt. Most match nothing, and end here."""

from recall.hosts.claude_code.payloads import Payload
from recall.matching import index_file
from recall.matching.index import DamagedIndexError
from recall.project.homes import Project
from recall.session import switches
from recall.session.switches import matches_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    pass


def handle(project: Project, payload: Payload) -> str:
    if switches.off_files(project):
        return ""
    action = payload.action(project)
    try:
        index = index_file.open_index(project)
        matches = matches_for(index, action) if index is not None and index.enabled else []
    except (LookupError, TypeError, ValueError) as error:  # What damage anywhere in the file comes out as.
        _report_damage(project, payload, error)
        index = None
    if index is None:
        from recall.events.indexes import rebuilt

        index = rebuilt(project)[0]  # If it could not be saved, `doctor` and SessionStart will find that out.
        matches = matches_for(index, action) if index.enabled else []
    if not matches:
        return ""
    from recall.session.delivery import deliver

    return deliver(project.state, payload, matches)


def _report_damage(project: Project, payload: Payload, error: Exception) -> None:
    from recall.session import faults

    cause = str(error) if isinstance(error, DamagedIndexError) else "it could not be searched"
    faults.record(project.state, payload.event, DamagedIndexError(f"the index was damaged and is rebuilt: {cause}"))
