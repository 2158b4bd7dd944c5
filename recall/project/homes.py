"""Finds the project and its two homes, without running git."""

import os

from recall.project.state import State

HOME_NAME = ".recall"
CURATED_INDEX = "recall-index.tsv"
PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class Home:
    """A folder with `index/*.tsv`, `config.yaml` and `state/`.

    A project's home comes with the repository, so its links may not lead past `boundary`. The user's own may.
    """

    def __init__(self, folder: str, boundary: str = "") -> None:
        self.folder = folder
        self.boundary = boundary
        self.index_folder = os.path.join(folder, "index")
        self.config_file = os.path.join(folder, "config.yaml")
        state = os.path.join(folder, "state")
        self.state = State(os.path.realpath(state) if not boundary and os.path.islink(state) else state)

    def rule_files(self) -> list[str]:
        """The curated index, then the others by name. Hidden files and Excel's `~$` locks are not rules."""
        if is_link_out(self.index_folder, self.boundary):
            return []
        try:
            names = os.listdir(self.index_folder)
        except OSError:
            return []
        names = [name for name in names if name.lower().endswith(".tsv") and not name.startswith((".", "~$"))]
        names.sort(key=lambda name: (name != CURATED_INDEX, name))
        return [os.path.join(self.index_folder, name) for name in names]


class Project:
    def __init__(self, root: str, clone: str = "") -> None:
        """`clone` is a checkout of recall itself, whose `index/` and `state/` serve a project that has no home."""
        self.root = root
        self.main_checkout = main_checkout_of(root) or root
        self.user_home = Home(user_home_folder())
        self.home: Home | None = None
        for folder in (root, self.main_checkout):
            if not self.home and has_home(folder):
                self.home = Home(os.path.join(folder, HOME_NAME), boundary=folder)
        if not self.home and clone and not os.environ.get("RECALL_HOME"):
            self.home = Home(clone, boundary=clone)
        self.homes = [self.home, self.user_home] if self.home else [self.user_home]
        self.state = self.homes[0].state
        self.relative_paths: dict[tuple[str, str], str] = {}
        """By path and working folder. A hook asks once, but a backtest meets the same files again and again."""


def find_project(folder: str = "", cwd: str = "", clone: str = "") -> Project:
    """The project at or above `folder`, else `$CLAUDE_PROJECT_DIR`, else `cwd`, else the working directory."""
    start = folder or os.environ.get("CLAUDE_PROJECT_DIR") or cwd or "."
    if not os.path.isabs(start) and not os.path.isdir(start):  # A path from another system, such as D:\App.
        start = "."
    try:
        start = os.path.abspath(start)
    except FileNotFoundError:  # The working directory has been deleted.
        start = os.sep
    for candidate in folders_up_from(start):
        if os.path.exists(os.path.join(candidate, ".git")) or has_home(candidate):
            return Project(candidate, clone)
    return Project(start, clone) if os.path.isdir(start) else find_project(".", clone=clone)


def user_home_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("RECALL_HOME") or os.path.join("~", HOME_NAME)))


def has_home(folder: str) -> bool:
    home = os.path.join(folder, HOME_NAME)
    return os.path.isdir(home) and not is_user_home(home) and not is_link_out(home, folder)


def is_user_home(folder: str) -> bool:
    usual = os.path.expanduser(f"~{os.sep}{HOME_NAME}")
    for user_home in (user_home_folder(), usual) if os.environ.get("RECALL_HOME") else (usual,):
        try:
            if folder == user_home or os.path.samefile(folder, user_home):
                return True
        except OSError:
            pass
    return False


def stays_inside(path: str, boundary: str) -> bool:
    return not boundary or (os.path.realpath(path) + os.sep).startswith(os.path.join(os.path.realpath(boundary), ""))


def is_link_out(path: str, boundary: str) -> bool:
    return os.path.islink(path) and not stays_inside(path, boundary)


def folders_up_from(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def main_checkout_of(folder: str) -> str:
    """The main checkout if the folder is the top of a linked worktree, else "". A submodule is not one."""
    pointer = _first_line(os.path.join(folder, ".git"))
    if not pointer.startswith("gitdir:"):
        return ""
    git_folder = os.path.join(folder, pointer.removeprefix("gitdir:").strip())
    common = _first_line(os.path.join(git_folder, "commondir"))
    checkout, name = os.path.split(os.path.normpath(os.path.join(git_folder, common)))
    return checkout if common and name == ".git" else ""


def _first_line(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return file.readline(4096).strip().decode(errors="surrogateescape")
    except OSError:
        return ""
