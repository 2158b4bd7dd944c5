"""Git, through one function. Only where a checkout is comes from its `.git`, since every call needs to know that."""

import os
import threading
from contextlib import suppress
from typing import NamedTuple

from recall import environment

_MAX_POINTER_BYTES = 8192
# A repository's config can name programs for git to run, such as a file monitor or a partial clone's transport.
_SAFE_OPTIONS = ("--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=")
_SAFE_VARIABLES = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class Checkout(NamedTuple):
    top: str
    git_folder: str
    shared_folder: str
    """The git folder that all worktrees of the repository share."""

    @property
    def is_linked(self) -> bool:
        """Whether it is a worktree that was added to a repository. A submodule is not."""
        return self.shared_folder != os.path.normpath(self.git_folder)

    @property
    def main_top(self) -> str:
        """The top of the repository's main checkout. A bare repository has none, so each worktree is its own."""
        top, name = os.path.split(self.shared_folder)
        return top if self.is_linked and name == ".git" else self.top

    def ask(self, *arguments: str) -> str | None:
        """Asks git about refs and settings. With its folder named, git also answers for another owner's repository."""
        return run_git(self.top, "--git-dir", self.git_folder, *arguments, seconds=1)

    def branch(self) -> str:
        """The current branch. Empty for a detached head, or if git cannot say."""
        return (self.ask("symbolic-ref", "--quiet", "HEAD") or "").partition("refs/heads/")[2]

    def has_branch(self, name: str) -> bool:
        return bool(self.ask("show-ref", "--verify", f"refs/heads/{name}"))

    def worktrees(self) -> list[str]:
        """The tops of the repository's linked worktrees, also of those that have since been deleted."""
        lines = (self.ask("worktree", "list", "--porcelain") or "").split("\n")
        tops = [os.path.realpath(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree ")][1:]
        return [top for top in tops if not os.path.exists(top) or self._shares_with(checkout_at(top))]

    def _shares_with(self, other: "Checkout | None") -> bool:
        return other is not None and os.path.realpath(other.shared_folder) == os.path.realpath(self.shared_folder)


def run_git(folder: str, *arguments: str, seconds: float = 10, most_bytes: int = -1) -> str | None:
    """What git prints, or None if it is missing, fails or is too slow. With `most_bytes`, as much as came."""
    import subprocess  # Most calls run no git.

    if not (git := git_program(folder)):
        return None
    # The others would point git at the repository of whoever started us, as in a git hook.
    variables = {
        name: value
        for name, value in environment.variables().items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
    }
    command, nowhere = [git, "-C", folder, *_SAFE_OPTIONS, *arguments], subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            command, stdin=nowhere, stdout=subprocess.PIPE, stderr=nowhere, env=variables | _SAFE_VARIABLES
        )
    except (OSError, ValueError):
        return None
    timer = threading.Timer(seconds, process.kill)
    timer.start()
    with process:
        printed = process.stdout.read(most_bytes) if process.stdout else b""
    timer.cancel()
    return (
        printed.removesuffix(b"\n").decode(errors="surrogateescape")
        if most_bytes > 0 or not process.returncode
        else None
    )


def git_program(folder: str) -> str:
    """The first on the path that the repository around the folder cannot have supplied, or ""."""
    checkout = checkout_around(folder)
    places = [place for place in os.get_exec_path(environment.variables()) if os.path.isabs(place)]
    paths = (os.path.join(place, "git.exe" if os.name == "nt" else "git") for place in places)
    outside = (path for path in paths if not (checkout and path.startswith(os.path.join(checkout.top, ""))))
    return next((path for path in outside if os.path.isfile(path) and os.access(path, os.X_OK)), "")


def checkout_at(top: str) -> Checkout | None:
    """The checkout whose top this folder is. An empty `.git` folder is no repository."""
    git_folder = os.path.join(top, ".git")
    if not os.path.exists(os.path.join(git_folder, "HEAD")):
        if not (pointer := _pointer_in(git_folder)).startswith("gitdir:"):
            return None
        git_folder = os.path.join(top, pointer.removeprefix("gitdir:").strip())
    shared = os.path.join(git_folder, _pointer_in(os.path.join(git_folder, "commondir")))
    return Checkout(top, git_folder, os.path.normpath(shared))


def checkout_around(folder: str) -> Checkout | None:
    return next(filter(None, map(checkout_at, project_folders_up_from(folder))), None)


def project_folders_up_from(folder: str) -> list[str]:
    """A repository of dotfiles in the user's home does not make one project of everything below it."""
    home = environment.expand_user("~")
    return [above for above in folders_up_from(folder) if above != home or above == folder]


def folders_up_from(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def _pointer_in(file: str) -> str:
    with suppress(OSError):
        if os.path.isfile(file):
            with open(file, "rb") as opened:
                return os.fsdecode(opened.readline(_MAX_POINTER_BYTES).strip().replace(b"\0", b""))
    return ""
