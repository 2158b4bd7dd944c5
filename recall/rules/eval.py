"""Runs a fixture's calls through the hooks' own code, in scratch state, and grades them by the audit log."""

import copy
import os
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from recall.build import build, save
from recall.events import tool_call
from recall.hosts.claude_code.payloads import Payload
from recall.matching.rule import Rule
from recall.problems import Problem, RecallError
from recall.project.files import read_text, shown_path, write_atomically
from recall.project.homes import HOME_NAME, Home, Project
from recall.project.state import State
from recall.rules.fixtures import Case, read_fixture
from recall.session.audit import LOG
from recall.session.switches import matches_for
from recall.sources.tsv import reader

FIXTURE_NAMES = "*.eval.y*ml"


class Failure(NamedTuple):
    line: int
    call: str
    reason: str


class Evaluation(NamedTuple):
    file: str
    calls: int
    failures: list[Failure]
    untested: list[str]
    """The ids of the rows that no call fired."""
    problems: list[Problem]


def fixtures_of(project: Project) -> list[str]:
    """Those in the home's own folder, and beside its rules."""
    home = project.homes[0]
    return sorted(map(str, [*Path(home.folder).glob(FIXTURE_NAMES), *Path(home.index_folder).rglob(FIXTURE_NAMES)]))


def evaluate(project: Project, path: str) -> Evaluation:
    """Runs none of the commands. The user's log, dedup and `recall off` play no part."""
    path = os.path.abspath(path)
    shown = shown_path(path, project.root)
    boundary = project.root if shown != path else ""
    fixture = read_fixture(path, shown, boundary)
    with tempfile.TemporaryDirectory(prefix="recall-eval-") as folder:
        alone = _only(fixture.rule_file, boundary, folder) if fixture.rule_file else None
        trial = _Trial(alone or _in_scratch_state(project, folder))
        reasons = [(case, trial.grade(case, number)) for number, case in enumerate(fixture.cases)]
    failures = [Failure(case.line, case.call, reason) for case, reason in reasons if reason]
    untested = [rule.id for rule, _, _ in trial.built.rules if not rule.derived and rule.id not in trial.fired]
    return Evaluation(shown, len(fixture.cases), failures, untested, trial.built.problems)


class _Trial:
    def __init__(self, project: Project) -> None:
        self.built = build(project)
        if not self.built.config.enabled:
            raise RecallError("config.yaml says `enabled: false`, so no rule can fire; remove that line")
        save(project, self.built)
        self.fired: set[str] = set()
        self._project = project
        self._rules: dict[str, list[Rule]] = defaultdict(list)
        for rule, _, _ in self.built.rules:
            for name in {rule.id, rule.pattern, rule.lesson}:
                self._rules[name].append(rule)

    def grade(self, case: Case, number: int) -> str:
        """Why the case fails, or ""."""
        if case.rule and case.rule not in self._rules:
            return f"no active rule has the id or pattern `{case.rule}`; see `recall list`"
        # A session for each call, so that dedup hides nothing.
        payload = Payload({**case.payload, "cwd": self._project.root, "session_id": f"eval-{number}"})
        shown = self._shown_for(payload)
        ids = {rule.id for rule in self._rules.get(case.rule, ())}
        if not case.fires:
            return next((f"{_named(entry)} fired" for entry in shown if entry["id"] in ids or not ids), "")
        matches = matches_for(self.built.open(), payload.action(self._project))
        lessons = {match.rule.lesson for match in matches if match.rule.id in ids or not ids}
        modes = [entry["mode"] for entry in shown if entry["hash"] in lessons]
        if modes:
            return "" if case.mode in ("", *modes) else f"it gave a {modes[0]}, not a {case.mode}"
        if lessons:
            return f"`{case.rule}` matched, but {' and '.join(map(_named, shown))} left no room for it"
        return f"`{case.rule}` did not fire" if case.rule else "no rule fired"

    def _shown_for(self, payload: Payload) -> list[dict[str, Any]]:
        tool_call.handle(self._project, payload)
        entries = LOG.read(self._project.state)
        self._project.state.remove(LOG.name)
        self.fired.update(entry["id"] for entry in entries)
        return entries


def _named(entry: dict[str, Any]) -> str:
    return f"`{entry['pattern']}` ({entry['id']})"


def _in_scratch_state(project: Project, folder: str) -> Project:
    scratch = copy.deepcopy(project)
    scratch.state = State(os.path.join(folder, "state"))
    for home in scratch.homes:
        home.state = scratch.state
    return scratch


def _only(index: str, boundary: str, folder: str) -> Project:
    """An empty project that has these rules and no others."""
    try:
        text = read_text(index, reader.MAX_BYTES, boundary).text
    except RecallError as error:
        raise RecallError(f"the fixture's `index`, {index}: {error}") from error
    home = Home(os.path.join(folder, HOME_NAME))
    write_atomically(os.path.join(home.index_folder, Path(index).stem + ".tsv"), text.encode())
    write_atomically(home.config_file, b"derive: false\n")
    project = Project(folder)
    project.homes[-1] = project.user_home = Home(os.path.join(folder, "no-user"))
    return project
