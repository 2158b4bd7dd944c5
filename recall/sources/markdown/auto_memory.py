"""Where Claude Code keeps its auto memory for a project."""

import json
import os

from recall.hosts.claude_code import files
from recall.problems import RecallError
from recall.project.files import MEGABYTE, read_text
from recall.project.homes import stays_inside
from recall.sources.markdown.folders import Watch

_LENGTH_FROM_WHICH_NAMES_GET_A_HASH = 200


def auto_memory_folder(checkout: str, watch: Watch) -> tuple[str, str]:
    """The folder, and the boundary of its links. A project's settings may move it only within the project."""
    for name in ("settings.local.json", "settings.json"):
        settings = os.path.join(checkout, ".claude", name)
        moved = os.path.lexists(settings) and _moved_to(settings, checkout, watch)  # `.claude` is watched already.
        if moved and stays_inside(folder := os.path.join(checkout, moved), checkout):
            return os.path.normpath(folder), checkout
    moved = _moved_to(os.path.join(files.config_folder(), "settings.json"), "", watch)
    if os.path.isabs(moved):
        return moved, ""
    projects, name = files.projects_folder(), files.folder_name(checkout)
    if len(name) >= _LENGTH_FROM_WHICH_NAMES_GET_A_HASH:
        alike = [entry.name for entry in watch.entries(projects, "") if entry.name.startswith(name)]
        name = alike[0] if len(alike) == 1 else name
    return os.path.join(projects, name, "memory"), ""


def _moved_to(settings: str, boundary: str, watch: Watch) -> str:
    watch.add(settings)
    try:
        moved = json.loads(read_text(settings, MEGABYTE, boundary).text)["autoMemoryDirectory"]
    except (RecallError, ValueError, LookupError, TypeError, RecursionError):
        return ""
    return os.path.expanduser(moved) if isinstance(moved, str) and moved.isprintable() else ""
