"""`init --local-store`. The choice is noted in the user's own config, where a cloned repository cannot make it."""

import os
from contextlib import closing
from pathlib import Path

from recall.memory import open_memory
from recall.memory.location import local_store_file, locate
from recall.memory.store.selection import EVERYTHING
from recall.memory.store.sqlite import SqliteStore
from recall.problems import RecallError
from recall.project.config import add_to_list, load_config
from recall.project.files import write_atomically
from recall.project.homes import Project, stays_inside
from recall.setup.ignore import git_output
from recall.setup.install import Change

_IGNORED = b"/memory.*"


def check_local_store(project: Project) -> None:
    folder = os.path.dirname(local_store_file(project))
    if git_output(project.main_checkout, "-c", "core.fsmonitor=", "ls-files", "--", f"{folder}/memory.*"):
        raise RecallError(f"{folder} holds a store that came with the repository; `git rm` its memory.* files first")
    if not stays_inside(os.path.join(folder, ".gitignore"), project.main_checkout):
        raise RecallError(f"{folder}/.gitignore is a link that leads out of the project; remove the link")


def keep_memories_locally(project: Project, *, dry_run: bool = False) -> list[Change]:
    """The project's cards so far are copied in. The originals stay, in case the checkout is cleaned."""
    path, earlier = local_store_file(project), locate(project, load_config(project)[0])
    if earlier.own_file == path:
        return [Change("keep", path)]
    ignore = Path(path).with_name(".gitignore")
    if not dry_run:
        rules = ignore.read_bytes().splitlines() if ignore.is_file() else []
        write_atomically(
            str(ignore), b"".join(rule + b"\n" for rule in [*rules, *[_IGNORED] * (_IGNORED not in rules)])
        )
        if earlier.url or os.path.exists(earlier.own_file):
            _copy_own_cards(project, path)
        add_to_list(project.user_home, "local_stores", os.path.realpath(project.main_checkout))
        with open_memory(project) as memory, memory.writing():
            memory.store.triggers_changed = True
    return [Change("create", path), Change("note", project.user_home.config_file)]


def _copy_own_cards(project: Project, path: str) -> None:
    with open_memory(project) as memory, closing(SqliteStore(path)) as local, local.transaction():
        for card in memory.store.each_card(EVERYTHING._replace(projects=memory.keys)):
            if not local.get(card.id):
                local.put(card)
        for record in memory.store.records(None, memory.keys) + memory.store.records("category"):
            local.put_record(record)
