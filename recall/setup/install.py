"""`init` and `uninstall`. Everything is checked before anything is written."""

import os
from collections.abc import Sequence
from contextlib import suppress

from recall.build import build
from recall.hosts.reach import named_tools
from recall.hosts.registry import DEFAULT
from recall.hosts.settings import HostFile
from recall.hosts.wiring import Change, Options, Wiring, all_wirings, wiring_of
from recall.model.rule import USER_HOME
from recall.problems import RecallError
from recall.project.config import load_config
from recall.project.files import check_write, write_atomically
from recall.project.layout import CURATED_INDEX, INITIALISED, Project
from recall.setup.ignore import ignore_files, ignored_names
from recall.setup.packs import EMPTY_INDEX, available_packs
from recall.setup.skills import install_skills, remove_skills
from recall.sources.rules import PlacedRule
from recall.sources.tsv import reader
from recall.sources.tsv.writer import home_to_write

# Two teammates who each add a row then get both, and no conflict.
_ATTRIBUTES = b"*.tsv merge=union\n"


def install(
    project: Project,
    *,
    user: bool = False,
    packs: Sequence[str] = (),
    resident: bool = False,
    dry_run: bool = False,
    hosts: Sequence[str] = (DEFAULT,),
    with_memory: bool = True,
) -> list[Change]:
    """The home, the hooks and the skills. `Wiring.register` does the rest, for a host that needs it."""
    home, wirings = home_to_write(project, user), [wiring_of(name) for name in hosts]
    options = Options(user, with_memory, resident, _tools(project, user, packs))
    files = [(file, _boundary(wiring, project, user)) for wiring in wirings for file in wiring.wire(project, options)]
    contents = {
        CURATED_INDEX: EMPTY_INDEX.encode(),
        **{f"{name}.tsv": available_packs()[name].read_bytes() for name in packs},
    }
    if not user:
        contents[".gitattributes"] = _ATTRIBUTES
    writes = {os.path.join(home.index_folder, name): content for name, content in contents.items()}
    changes = [Change("keep" if os.path.lexists(path) else "create", path) for path in writes]
    for action, path in changes:
        if action == "create":
            check_write(path, home.boundary)
    for file, boundary in files:
        if file.is_changed and file.path.startswith(boundary):
            check_write(file.path, boundary, is_for_this_machine=True)
    if not dry_run:
        os.makedirs(home.folder, 0o700 if user else 0o777, exist_ok=True)
        for action, path in changes:
            if action == "create":
                write_atomically(path, writes[path])
        if not user:
            _note_project(project, is_initialised=True)
    for wiring in wirings:
        if not user:
            changes += _ignore(wiring.project_folder(project), "ignore", dry_run, add=ignored_names(wiring))
        folder, boundary = wiring.skills_folder(project, user), _boundary(wiring, project, user)
        if install_skills(
            folder, boundary, dry_run=dry_run, with_memory=with_memory, with_agent=wiring.host.name == DEFAULT
        ):
            changes.append(Change("teach", folder))
    for file, _ in files:
        changes += _save(file, dry_run) or ([Change("keep", file.path)] if os.path.exists(file.path) else [])
    return changes


def uninstall(project: Project, *, user: bool = False, hosts: Sequence[str] = ()) -> list[Change]:
    """From the hosts named, or from every host. Skills that another wired host shares stay."""
    leaving = [wiring_of(name) for name in hosts] or all_wirings()
    staying = [wiring for wiring in all_wirings() if wiring not in leaving and _is_wired_at(wiring, project, user)]
    files = [(file, _boundary(wiring, project, user)) for wiring in leaving for file in wiring.unwire(project, user)]
    for file, boundary in files:
        if file.is_changed:
            check_write(file.path, boundary)
    changes = [change for file, _ in files for change in _save(file, dry_run=False)]
    needed = {name for wiring in staying for name in ignored_names(wiring)}
    for wiring in leaving:
        folder, boundary = wiring.skills_folder(project, user), _boundary(wiring, project, user)
        if all(other.skills_folder(project, user) != folder for other in staying) and remove_skills(folder, boundary):
            changes.append(Change("unteach", folder))
        if not user:
            names = [name for name in ignored_names(wiring) if name not in needed]
            changes += _ignore(boundary, "unignore", dry_run=False, remove=names)
    for _, path in changes if not user else ():
        _remove_empty_folders(path, project.main_checkout)
    if not (user or staying):
        _note_project(project, is_initialised=False)
    return changes


def _tools(project: Project, user: bool, packs: Sequence[str]) -> list[str]:
    """The user's settings serve every project, so no project's rules have a say in them."""
    rules = [rule for rule, _, _ in build(project, with_lessons=False).rules if not user or rule.home == USER_HOME]
    for name in packs:
        rows = reader.parse(available_packs()[name].read_text(encoding="utf-8"), name)
        rules += [row.rule for row in rows if isinstance(row, PlacedRule)]
    return [*load_config(project, user_only=user)[0].tools, *named_tools(rules)]


def _boundary(wiring: Wiring, project: Project, user: bool) -> str:
    return "" if user else wiring.project_folder(project)


def _is_wired_at(wiring: Wiring, project: Project, user: bool) -> bool:
    with suppress(RecallError):
        return any(hook.file == wiring.hooks_path(project, user) for hook in wiring.wired_hooks(project))
    return True


def _ignore(folder: str, action: str, dry_run: bool, **names: Sequence[str]) -> list[Change]:
    contents = ignore_files(folder, **names)
    for path, content in () if dry_run else contents.items():
        if path.endswith(".gitignore") and not content:
            os.unlink(path)
        else:
            write_atomically(path, content, boundary=folder if path.endswith(".gitignore") else "")
    return [Change(action, path) for path in contents]


def _note_project(project: Project, is_initialised: bool) -> None:
    """Sessions that were launched elsewhere apply a project's rules only if it is listed."""
    state, root = project.user_home.state, os.fsencode(project.main_checkout)
    with suppress(OSError):
        if is_initialised != (root in state.read(INITIALISED).split(b"\n")):
            with state.lock():
                roots = [
                    other for other in state.read(INITIALISED).split(b"\n") if other != root and os.path.isdir(other)
                ]
                state.replace(INITIALISED, b"\n".join([*roots, root] if is_initialised else roots))


def _save(file: HostFile, dry_run: bool) -> list[Change]:
    if not file.is_changed:
        return []
    backup = "" if dry_run else file.save()
    return [*(Change(edit, file.path) for edit in file.edits), *([Change("backup", backup)] if backup else [])]


def _remove_empty_folders(path: str, root: str) -> None:
    with suppress(OSError):  # A folder that holds anything stays.
        while path.startswith(os.path.join(root, "")):
            if os.path.lexists(path):
                os.rmdir(path)
            path = os.path.dirname(path)
