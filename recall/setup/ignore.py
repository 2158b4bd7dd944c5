"""Keeps out of git what `init` puts in `.claude/`: settings that name this machine's paths, and the skills."""

import os
import subprocess
from pathlib import Path

from recall.project.homes import stays_inside

_NAMES = ("settings.local.json*", "skills/recall/", "skills/recall-*/", "agents/recall-compactor.md")


def missing_ignore_rule(folder: str) -> tuple[Path, bytes] | None:
    """The file to write and its new content, unless the rules are there already.

    A repository's `info/exclude` is not committed, so nobody else sees a change.
    """
    exclude = git_output(folder, "rev-parse", "--git-path", "info/exclude")
    path = Path(folder, exclude or ".claude/.gitignore")
    rules = [(f"**/.claude/{name}" if exclude else name).encode() for name in _NAMES]
    if not exclude and not stays_inside(str(path), folder):
        return None
    content = path.read_bytes() if path.is_file() else b""
    if not (added := b"".join(rule + b"\n" for rule in rules if rule not in content.splitlines())):
        return None
    return path, content + b"\n" * (content[-1:] not in (b"", b"\n")) + added


def git_output(folder: str, *arguments: str) -> str:
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout.strip())
