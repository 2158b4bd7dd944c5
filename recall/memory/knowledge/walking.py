"""Which files of a folder are worth ingesting.

To learn what is ignored, git is pointed at an empty repository of our own. So it never reads the folder's
configuration, which can name programs.
"""

import os
import tempfile
from collections.abc import Iterator
from fnmatch import fnmatch

from recall.problems import Problem
from recall.project.git import checkout_at, folders_up_from, run_git
from recall.project.layout import stays_inside

_GENERATED = (
    "node_modules", "__pycache__", "site-packages", "*.lock", "*-lock.json", "*-lock.yaml", "go.sum", "*.min.js",
    "*.min.css", "*.map", "*.svg",
)  # fmt: skip
_CREDENTIALS = (
    ".env", ".env.*", "*.env", ".envrc", "*.pem", "*.key", "id_rsa", "id_ecdsa", "id_ed25519", ".netrc", ".npmrc",
    ".pgpass", ".pypirc", ".git-credentials", "credentials", "credentials.json", "*.tfstate",
)  # fmt: skip


def files_at(path: str, boundary: str) -> Iterator[str | Problem]:
    """The real path of each file to read, and a Problem for each that is passed over. What is named is not ignored."""
    if not os.path.isdir(path):
        yield _unless_credentials(path)
        return
    waiting, ignored = [path], set()
    while waiting:
        folder = waiting.pop()
        if folder == path or is_checkout(folder):
            ignored |= ignored_in(folder)
        try:
            names = sorted(set(os.listdir(folder)) - {".git"})
        except OSError as error:
            yield Problem(folder, 0, f"it cannot be read ({error.strerror}); check its permissions")
            continue
        for entry in (os.path.join(folder, name) for name in names):
            if reason := _why_passed_over(entry, ignored) or _why_not_followed(entry, boundary, ignored):
                yield Problem(entry, 0, reason)
            elif os.path.isdir(entry):
                waiting.append(entry)
            else:
                yield _unless_credentials(os.path.realpath(entry))


def _why_passed_over(path: str, ignored: set[str]) -> str:
    if os.path.basename(path).startswith("."):
        return "it is hidden"
    if path in ignored:
        return "git ignores it"
    return "it is generated" if _is_named(path, _GENERATED) else ""


def _why_not_followed(path: str, boundary: str, ignored: set[str]) -> str:
    if not os.path.islink(path):
        return ""
    if not stays_inside(path, boundary):
        return "it is a link that leads outside, so it is not read"
    if os.path.isdir(path):
        return "it is a link to a folder; ingest that folder by its own path"
    target, top = os.path.realpath(path), os.path.realpath(boundary)
    while target != top:
        if _why_passed_over(target, ignored):
            return "it is a link to a hidden, ignored or generated file"
        target = os.path.dirname(target)
    return ""


def _unless_credentials(path: str) -> str | Problem:
    return Problem(path, 0, "files of that name hold secrets") if _is_named(path, _CREDENTIALS) else path


def _is_named(path: str, globs: tuple[str, ...]) -> bool:
    return any(fnmatch(os.path.basename(path).lower(), glob) for glob in globs)


def ignored_in(folder: str) -> set[str]:
    """Whole paths; an ignored folder stands for all that it holds. Empty where there is no git."""
    top = next((above for above in folders_up_from(folder) if is_checkout(above)), folder)
    listing = ["--work-tree", top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    if (checkout := checkout_at(top)) and os.path.isfile(
        own := os.path.join(checkout.shared_folder, "info", "exclude")
    ):
        listing += ["--exclude-from", own]
    with tempfile.TemporaryDirectory() as empty:
        run_git(empty, "init", "--bare", "--template=")
        names = (run_git(folder, "--git-dir", empty, *listing, seconds=60) or "").split("\0")
    return {os.path.normpath(os.path.join(folder, name)) for name in names if name}


def is_ignored(path: str, top: str) -> bool:
    """Whether git would ignore the path, or a folder between it and `top`. It ignores `.git` too."""
    places = [place for place in folders_up_from(path) if stays_inside(place, top)]
    checkouts = (place for place in places if place == places[-1] or is_checkout(place))
    ignored = {found for checkout in checkouts for found in ignored_in(checkout)}
    return any(place in ignored or os.path.basename(place).lower() == ".git" for place in places[:-1])


def is_checkout(folder: str) -> bool:
    return checkout_at(folder) is not None
