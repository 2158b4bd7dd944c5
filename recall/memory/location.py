"""Where a project's memories are. Only the user's own config and environment have a say."""

import os
from typing import NamedTuple

from recall import environment
from recall.memory.store.postgres_url import without_password
from recall.problems import RecallError
from recall.project.config import Config
from recall.project.layout import (
    HOME_NAME,
    OWN_STORE,
    STORE_URL_VARIABLE,
    TEAM_COPY,
    TRIGGERS_SUFFIX,
    Project,
    stays_inside,
)
from recall.text.digest import digest


class Location(NamedTuple):
    own_file: str
    """The SQLite file on this machine."""
    url: str = ""
    """A PostgreSQL server, which then holds the cards."""

    @property
    def file_for_hooks(self) -> str:
        """The store that hooks read: with a server, the local copy. Each server has its own, so cards never mix."""
        if not self.url:
            return self.own_file
        folder = os.path.join(os.path.dirname(self.own_file), TEAM_COPY, digest(without_password(self.url)))
        return os.path.join(folder, TEAM_COPY + ".db")

    @property
    def triggers_file(self) -> str:
        return self.file_for_hooks.removesuffix(".db") + TRIGGERS_SUFFIX

    @property
    def team_stamp_file(self) -> str:
        """Replaced whenever a copy's triggers are. The index's stamp watches it, not knowing which copy is in use."""
        return os.path.join(os.path.dirname(self.own_file), TEAM_COPY + TRIGGERS_SUFFIX)


def locate(project: Project, config: Config) -> Location:
    chosen = {os.path.realpath(environment.expand_user(folder)) for folder in config.local_stores}
    if os.path.realpath(project.main_checkout) in chosen:
        return Location(local_store_file(project))
    url = environment.variable(STORE_URL_VARIABLE).strip() or config.store_url
    return Location(os.path.join(project.user_home.folder, OWN_STORE + ".db"), url)


def local_store_file(project: Project) -> str:
    path = os.path.join(project.main_checkout, HOME_NAME, OWN_STORE + ".db")
    beside = (path, path + "-wal", path + "-shm", Location(path).triggers_file)
    if not all(stays_inside(file, project.main_checkout) for file in beside):
        raise RecallError(f"{path} is behind a link that leads out of the project; remove the link")
    return path
