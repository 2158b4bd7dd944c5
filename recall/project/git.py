"""What git's own files say: where a checkout is, its branch and its remote. Only `run_git` starts a process."""

import os

from recall import environment

_MAX_FILE_BYTES = 1024 * 1024


class Checkout:
    def __init__(self, top: str, git_folder: str) -> None:
        self.top = top
        self.git_folder = git_folder
        shared = read_git_file(f"{git_folder}/commondir")
        self.is_linked = bool(shared)
        """Whether it is a worktree that was added to a repository. A submodule is not."""
        self.shared_folder = os.path.normpath(os.path.join(git_folder, shared))
        """The git folder that all worktrees of the repository share."""

    @property
    def main_top(self) -> str:
        """The top of the repository's main checkout. A bare repository has none, so each worktree is its own."""
        top, name = os.path.split(self.shared_folder)
        return top if self.is_linked and name == ".git" else self.top

    def branch(self) -> str:
        """Empty for a detached head, and where the refs are in a reftable."""
        name = read_git_file(f"{self.git_folder}/HEAD").partition("ref: refs/heads/")[2]
        return "" if name == ".invalid" else name

    def has_branch(self, name: str) -> bool:
        if ".." in name or "\0" in name:
            return False
        ref = f"refs/heads/{name}"
        packed = f"{self.shared_folder}/packed-refs"
        return os.path.isfile(f"{self.shared_folder}/{ref}") or f" {ref}\n" in read_git_file(packed) + "\n"

    def worktrees(self) -> list[str]:
        """The tops of the repository's linked worktrees, also of those that have since been deleted."""
        folder = f"{self.shared_folder}/worktrees"
        pointers = [f"{folder}/{name}" for name in os.listdir(folder)] if os.path.isdir(folder) else []
        named = [os.path.join(pointer, path) for pointer in pointers if (path := read_git_file(f"{pointer}/gitdir"))]
        tops = [os.path.realpath(os.path.dirname(path)) for path in named if "\0" not in path]
        return [top for top in tops if not os.path.exists(top) or self._shares_with(checkout_at(top))]

    def _shares_with(self, other: "Checkout | None") -> bool:
        return other is not None and os.path.realpath(other.shared_folder) == os.path.realpath(self.shared_folder)


def checkout_at(top: str) -> Checkout | None:
    """The checkout whose top this folder is. An empty `.git` folder is no repository."""
    git = os.path.join(top, ".git")
    if not os.path.exists(git):
        return None
    if os.path.isdir(git):
        return Checkout(top, git) if os.path.exists(f"{git}/HEAD") else None
    pointer = read_git_file(git).partition("\n")[0]
    is_pointer = pointer.startswith("gitdir:") and "\0" not in pointer
    return Checkout(top, os.path.join(top, pointer.removeprefix("gitdir:").strip())) if is_pointer else None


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


def read_git_file(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read(_MAX_FILE_BYTES).strip())
    except OSError:
        return ""


def run_git(folder: str, *arguments: str) -> str | None:
    """What git prints, or None if it fails. No program that the repository's config names is started."""
    import subprocess

    command = ["git", "-C", folder, "-c", "core.fsmonitor=", *arguments]
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, env=environment.variables(), timeout=10, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(done.stdout.strip())
