"""Everything that hooks keep quiet about, found out and said."""

import os
import shlex
import time
from collections import Counter
from collections.abc import Iterator

from recall.build import Build, build
from recall.hosts import FOLDERS, call_mark
from recall.hosts.base import SESSION_START
from recall.hosts.transcripts import Reader, project_transcripts
from recall.hosts.wiring import HOOKS
from recall.matching import index_file
from recall.matching.index import DamagedIndexError
from recall.measuring.launchers import Launchers
from recall.memory.transfer import found_stores
from recall.problems import OK, PROBLEM, WARNING, Finding
from recall.project import Project, switches
from recall.project.config import Config
from recall.session.audit import timestamp
from recall.session.faults import FAULTS, describe
from recall.setup.store_checks import check_store
from recall.setup.wiring_checks import check_wiring, out_of_reach

FAULT_DAYS = 7
_SAMPLED_TRANSCRIPTS = 20


def examine(project: Project) -> list[Finding]:
    built = build(project)
    problems = built.problems + out_of_reach(project, built.rules)
    homes = " and ".join(home.folder for home in project.homes)
    return [
        *check_wiring(project),
        *_check_launchers(project, built),
        Finding("rules", OK, f"{len(built.rules)} active and {len(built.muted)} muted, from {homes}"),
        *(Finding("rules", PROBLEM, str(problem)) for problem in problems),
        _check_index(project, built),
        _check_state(project),
        *check_store(project, built.config),
        *(Finding("import", OK, offer) for offer in import_offers(project)),
        *(Finding("switches", WARNING, reason) for reason in reasons_off(project, built.config)),
        *_check_faults(project),
    ]


def last_calls(project: Project) -> dict[str, str | None]:
    times = {hook.event: _last_call(project, hook.event) for hook in HOOKS}
    return {event: timestamp(seconds) if seconds else None for event, seconds in times.items()}


def reasons_off(project: Project, config: Config) -> list[str]:
    reasons = [f"recall is off while {path} exists; run `recall on`" for path in switches.off_files(project)]
    if switches.is_off_in_environment():
        reasons.append(f"recall is off in this environment; unset {' and '.join(switches.VARIABLES)}")
    if not config.enabled:
        reasons.append("recall is off by `enabled: false` in config.yaml; remove that line")
    return reasons


def import_offers(project: Project) -> list[str]:
    return [
        f"{tool} has memories here; to bring them in, run `recall import {shlex.quote(path)}`"
        for tool, path in found_stores(project)
    ]


def _last_call(project: Project, kind: str) -> float:
    return max(project.state.last_call(call_mark(host, kind)) for host in FOLDERS)


def _check_launchers(project: Project, built: Build) -> list[Finding]:
    launchers = Launchers(built.config.wrappers)
    for step in Reader().read(reversed(project_transcripts(project)[-_SAMPLED_TRANSCRIPTS:]), seconds=1):
        launchers.see(step)
    return [Finding("rules", WARNING, advice) for advice in launchers.advice()]


def _check_index(project: Project, built: Build) -> Finding:
    try:
        saved = index_file.open_index(project)
        if saved is None:
            return Finding("index", OK, "the next call will build it")
        if not saved.is_whole():
            raise DamagedIndexError("it does not agree with its checksum")
        is_current = [rule.cells() for rule in saved.rules()] == [placed.rule.cells() for placed in built.rules]
    except (LookupError, ValueError) as error:
        return Finding("index", PROBLEM, f"the compiled index is damaged: {error}; run `recall build`")
    return Finding("index", OK, "up to date" if is_current else "the next session will bring in new lessons")


def _check_state(project: Project) -> Finding:
    state, trial = project.state, f"trial-{os.getpid()}.tmp"
    try:
        state.prepare()
        with state.lock():
            state.write(trial, bytes(8192))
    except OSError as error:
        effect = "Notes repeat and nothing pauses until you free space, fix its permissions or delete it"
        return Finding("state", PROBLEM, f"{state.folder} cannot be written: {describe(error)}. {effect}")
    finally:
        state.remove(trial)
    return Finding("state", OK, f"{state.folder} is writable")


def _check_faults(project: Project) -> Iterator[Finding]:
    since = timestamp(time.time() - FAULT_DAYS * 24 * 60 * 60)
    session_began = timestamp(_last_call(project, SESSION_START))
    recent = [fault for fault in FAULTS.read(project.state) if str(fault.get("ts")) >= since]
    counts = Counter(str(fault.get("fault")) for fault in recent)
    for cause, last in {str(fault.get("fault")): fault for fault in recent}.items():
        is_current = not last.get("harmless") and str(last.get("ts")) >= session_began
        when = f"{counts[cause]} time(s), last in {last.get('where')} at {last.get('ts')}"
        yield Finding("faults", PROBLEM if is_current else WARNING, f"{cause}: {when}; see state/{FAULTS.name}")
