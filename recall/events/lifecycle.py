"""The start, compaction and end of a session."""

from recall.build import Build, build, save
from recall.events import faults, switches, upkeep, wording
from recall.events.ledger import Ledger
from recall.homes import Project
from recall.host import replies
from recall.host.payloads import Payload
from recall.matching.rule import Rule

_PROBLEMS_NAMED = 3


def handle(project: Project, payload: Payload) -> str:
    if payload.event == "SessionStart":
        return _start(project, payload)
    if payload.event == "PreCompact":
        return _before_compaction(project, payload)
    if payload.event == "SessionEnd":
        upkeep.remove_old_state(project.state)
    return ""  # A subagent starts with an empty ledger of its own, and needs nothing more.


def _start(project: Project, payload: Payload) -> str:
    source = payload.source or "startup"
    if source in ("startup", "clear"):
        switches.remove(project, switches.UNTIL_NEXT_SESSION)
    fired = _rearm(project, payload, source)
    if switches.off_files(project):
        return ""
    built = build(project)
    trouble = _save(project, built)
    upkeep.remove_old_state(project.state)
    if not built.config.enabled:
        return ""
    status = "" if source == "compact" else _status_line(project, built, trouble)
    return replies.session_start(wording.after_compaction(_rules_of(fired, built)), status)


def _rearm(project: Project, payload: Payload, source: str) -> list[str]:
    """Start a new context where the model has lost the old one, and return the lessons to restate."""
    # Calls that name no session share one ledger, which a new session must not inherit.
    if source not in ("compact", "clear") and (source != "startup" or payload.session_id):
        return []
    try:
        with project.state.lock():
            ledger = Ledger(project.state, payload)
            if (source == "startup" and not ledger.fired) or not ledger.restart(keep_history=source == "compact"):
                return []
            ledger.save()
    except OSError as error:
        faults.record(project.state, payload.event, error)
        return []
    return ledger.fired


def _before_compaction(project: Project, payload: Payload) -> str:
    fired = [] if switches.off_files(project) else Ledger(project.state, payload).fired
    if not fired:
        return ""
    built = build(project)
    return wording.for_the_summariser(_rules_of(fired, built)) if built.config.enabled else ""


def _rules_of(lessons: list[str], built: Build) -> list[Rule]:
    """A lesson that has since been removed or muted is left out."""
    by_lesson = {placed.rule.lesson: placed.rule for placed in built.rules}
    return [by_lesson[lesson] for lesson in lessons if lesson in by_lesson]


def _save(project: Project, built: Build) -> str:
    try:
        save(project, built)
    except OSError as error:
        return f"{project.state.folder} cannot be written ({faults.describe(error)}), so notes repeat and none pauses"
    return ""


def _status_line(project: Project, built: Build, trouble: str) -> str:
    troubles = [trouble] * bool(trouble) + [str(problem) for problem in built.problems[:_PROBLEMS_NAMED]]
    if len(built.problems) > _PROBLEMS_NAMED:
        troubles.append(f"{len(built.problems) - _PROBLEMS_NAMED} more problem(s)")
    if project.state.modified(faults.FAULTS.name) > project.state.last_call("SessionStart"):
        troubles.append("a hook has had a fault since the last session began")
    if not built.rules and not troubles:
        return ""
    count = f"recall: {len(built.rules)} rule{'s' * (len(built.rules) != 1)} active"
    return " ".join(" | ".join([count, *troubles, "run `recall doctor`"]).split()) if troubles else count
