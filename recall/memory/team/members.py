"""Who this user is to a team's server: a name for their cards, and a random id for their personal ones."""

import getpass
import os
import re

from recall.memory.location import Location
from recall.problems import RecallError
from recall.project.config import Config
from recall.project.files import MEGABYTE, read_text, write_atomically
from recall.project.git import run_git
from recall.project.layout import Home
from recall.text.digest import digest

_FILE_NAME = "member-id"


def member_id(location: Location) -> str:
    """A name would not do: two people can share one, and anyone can take another's."""
    home = Home(os.path.dirname(location.own_file))
    path = os.path.join(home.folder, _FILE_NAME)
    if not os.path.lexists(path):
        with home.state.lock():
            if not os.path.lexists(path):
                write_atomically(path, os.urandom(16).hex().encode() + b"\n", 0o600)
    try:
        if not re.fullmatch("[0-9a-f]{32}", found := read_text(path, MEGABYTE).text.strip().lower()):
            raise RecallError("it is not 32 hexadecimal digits; put yours back, or delete it to become a new member")
    except RecallError as error:
        raise RecallError(f"{path}: {error}") from error
    return found


def author_of(config: Config, location: Location) -> str:
    """From the user's own settings alone, so that one person has one name in every repository."""
    if name := config.author or run_git(os.path.abspath(os.sep), "config", "--global", "--includes", "user.email"):
        return name
    # In a team, half of whom may be `root` or `vscode`, the account's name is not enough.
    return f"{account_name()}-{digest(member_id(location))[:6]}" if location.url else account_name()


def account_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
