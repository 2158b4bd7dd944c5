"""`init --local-store`. The choice is noted in the user's own config, where a cloned repository cannot make it."""

import os
from contextlib import closing
from pathlib import Path

from recall.hosts.wiring import Change
from recall.memory.handle import open_memory
from recall.memory.location import local_store_file, locate
from recall.memory.store.selection import EVERYTHING
from recall.memory.store.sqlite import SqliteStore
from recall.problems import RecallError
from recall.project.config import load_config
from recall.project.config_editing import add_to_list
from recall.project.files import check_write, write_atomically
from recall.project.git import run_git
from recall.project.layout import Project

_IGNORED = b"/memory.*"


def check_local_store(project: Project) -> None:
    folder = os.path.dirname(local_store_file(project))
    if run_git(project.main_checkout, "ls-files", "--", f"{folder}/memory.*"):
        raise RecallError(f"{folder} holds a store that came with the repository; `git rm` its memory.* files first")
    check_write(os.path.join(folder, ".gitignore"), project.main_checkout)


def keep_memories_locally(project: Project, *, dry_run: bool = False) -> list[Change]:
    """The project's cards so far are copied in. The originals stay, in case the checkout is cleaned."""
    path, earlier = local_store_file(project), locate(project, load_config(project)[0])
    if earlier.own_file == path:
        return [Change("keep", path)]
    ignore = Path(path).with_name(".gitignore")
    if not dry_run:
        rules = ignore.read_bytes().splitlines() if ignore.is_file() else []
        write_atomically(
            str(ignore), b"".join(rule + b"\n" for rule in [*rules, *([] if _IGNORED in rules else [_IGNORED])])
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
