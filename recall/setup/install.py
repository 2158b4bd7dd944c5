"""`init` and `uninstall`. Everything is checked before anything is written."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from recall.hosts.claude_code.files import config_folder
from recall.hosts.claude_code.server import ALLOW_RULES, SERVER, registrations, stranger_among, uncovered_rules
from recall.hosts.claude_code.settings import Settings, local_settings_path, project_settings_paths, user_settings_path
from recall.hosts.claude_code.wiring import hook_groups, this_install
from recall.problems import RecallError
from recall.project.config import load_config
from recall.project.files import write_atomically
from recall.project.homes import CURATED_INDEX, Project
from recall.setup.ignore import missing_ignore_rule
from recall.setup.packs import EMPTY_INDEX, available_packs
from recall.setup.skills import install_skills, remove_skills
from recall.sources.tsv.writer import home_to_write


class Change(NamedTuple):
    action: str
    """create, keep, ignore, note, wire, unwire, allow, disallow, teach, unteach, register, unregister or backup."""
    path: str


def install(
    project: Project, *, user: bool = False, packs: Sequence[str] = (), resident: bool = False, dry_run: bool = False
) -> list[Change]:
    """The home, the hooks, the skills and the allow rules. `server.register` does the rest."""
    home = home_to_write(project, user)
    settings = Settings(user_settings_path() if user else local_settings_path(project))
    edits = _edit(settings, project, user, resident)
    rule_files = {CURATED_INDEX: EMPTY_INDEX.encode()}
    rule_files |= {f"{name}.tsv": available_packs()[name].read_bytes() for name in packs}
    writes = {os.path.join(home.index_folder, name): content for name, content in rule_files.items()}
    changes = [Change("keep" if os.path.lexists(path) else "create", path) for path in writes]
    if not user and (ignore := missing_ignore_rule(project.main_checkout)):
        writes[str(ignore[0])] = ignore[1]
        changes.append(Change("ignore", str(ignore[0])))
    if not dry_run:
        os.makedirs(home.folder, 0o700 if user else 0o777, exist_ok=True)
        for change in changes:
            if change.action != "keep":
                write_atomically(change.path, writes[change.path])
    folder, boundary = _host_folder(project, user)
    if install_skills(folder, boundary, dry_run=dry_run):
        changes.append(Change("teach", folder))
    return changes + (_save(settings, edits, dry_run) or [Change("keep", settings.path)])


def uninstall(project: Project, *, user: bool = False) -> list[Change]:
    files = [Settings(path) for path in ([user_settings_path()] if user else project_settings_paths(project))]
    changes, (folder, boundary) = (
        [change for settings in files for change in _unwire(settings)],
        _host_folder(project, user),
    )
    return changes + [Change("unteach", folder)] * remove_skills(folder, boundary)


def _host_folder(project: Project, user: bool) -> tuple[str, str]:
    """Where the skills go, and the folder that links there may not leave."""
    return (config_folder(), "") if user else (os.path.join(project.main_checkout, ".claude"), project.main_checkout)


def _edit(settings: Settings, project: Project, user: bool, resident: bool) -> list[str]:
    """Change the settings in memory, and name each change."""
    stranger = stranger_among(registrations(project))
    if stranger and resident:
        raise RecallError(f"{stranger.clash}; or leave out --resident")
    extra_tools = load_config(project, user_only=user)[0].tools
    settings.wire(hook_groups(this_install(), extra_tools, SERVER if resident else ""))
    edits = ["wire"] if settings.is_changed else []
    # Our rules go by the server's name, so they would let a stranger's tools run unasked.
    if not stranger and (rules := uncovered_rules(settings.permission_rules("allow"))):
        settings.allow(rules)
        edits.append("allow")
    return edits


def _unwire(settings: Settings) -> list[Change]:
    allowed = len(settings.permission_rules("allow"))
    settings.unwire(ALLOW_RULES)
    edits = ["unwire", *["disallow"] * (len(settings.permission_rules("allow")) < allowed)]
    return _save(settings, edits, dry_run=False)


def _save(settings: Settings, edits: list[str], dry_run: bool) -> list[Change]:
    if not settings.is_changed:
        return []
    backup = "" if dry_run else settings.save()
    return [*(Change(edit, settings.path) for edit in edits), *([Change("backup", backup)] if backup else [])]
