"""Keeps out of git what `init` puts in a project: settings that name this machine's paths, and the skills."""

import os
from collections.abc import Sequence
from glob import escape, glob
from pathlib import Path

from recall.hosts.settings import BACKUP_SUFFIX
from recall.hosts.wiring import Wiring
from recall.project.git import checkout_around

_SKILLS = ("skills/recall/", "skills/recall-*/", "agents/recall-compactor.md")


def ignored_names(wiring: Wiring) -> list[str]:
    """From the project's root. The star takes in the backups."""
    files = [f"{name}*" for name in (wiring.hooks_file, *wiring.other_local_files)]
    return [*files, *(f"{wiring.skills_home}/{name}" for name in _SKILLS)]


def ignore_files(folder: str, add: Sequence[str] = (), remove: Sequence[str] = ()) -> dict[str, bytes]:
    """The files to rewrite, with their new content.

    A repository's `info/exclude` is not committed, so nobody else sees a change. Backups that remain stay ignored.
    """
    backups = [name.removesuffix("*") + f"{BACKUP_SUFFIX}*" for name in remove if name.endswith("*")]
    remaining = [name for name in backups if glob(os.path.join(escape(folder), name))]
    add, remove = [*add, *remaining], [*remove, *(name for name in backups if name not in remaining)]
    checkout = checkout_around(folder)
    lines: dict[str, list[bytes]] = {}
    for name in [*remove, *add]:
        top, _, rest = name.partition("/")
        path = (
            os.path.join(checkout.shared_folder, "info", "exclude")
            if checkout
            else os.path.join(folder, top, ".gitignore")
        )
        present = lines.setdefault(path, _content(path).splitlines(keepends=True))
        rule = (f"**/{name}" if checkout else rest).encode()
        if name in remove:
            present[:] = [line for line in present if line.strip() != rule]
        elif rule not in map(bytes.strip, present):
            present.append((b"\n" if present and not present[-1].endswith(b"\n") else b"") + rule + b"\n")
    return {path: content for path, kept in lines.items() if (content := b"".join(kept)) != _content(path)}


def _content(path: str) -> bytes:
    return Path(path).read_bytes() if os.path.isfile(path) else b""
