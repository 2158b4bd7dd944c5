"""Where Claude Code keeps its auto memory for a project."""

import json
import os

from recall import environment
from recall.hosts.claude_code import files
from recall.problems import RecallError
from recall.project.files import MEGABYTE, read_text
from recall.project.layout import stays_inside
from recall.sources.markdown.folders import WatchedPaths


def auto_memory_folder(checkout: str, watch: WatchedPaths) -> tuple[str, str]:
    """The folder, and the boundary of its links. A project's settings may move it only within the project."""
    project_settings, user_settings = files.memory_settings(checkout)
    for settings in project_settings:
        moved = os.path.lexists(settings) and _moved_to(settings, checkout, watch)  # Its folder is watched already.
        if moved and stays_inside(folder := os.path.join(checkout, moved), checkout):
            return os.path.normpath(folder), checkout
    moved = _moved_to(user_settings, "", watch)
    if os.path.isabs(moved):
        return moved, ""
    projects, name = files.projects_folder(), files.folder_name(files.memory_owner(checkout))
    if len(name) >= files.MAX_NAME_LENGTH:
        alike = [entry.name for entry in watch.entries(projects, "") if entry.name.startswith(name)]
        name = alike[0] if len(alike) == 1 else name
    return os.path.join(projects, name, files.MEMORY_FOLDER), ""


def _moved_to(settings: str, boundary: str, watch: WatchedPaths) -> str:
    watch.add(settings)
    try:
        moved = json.loads(read_text(settings, MEGABYTE, boundary).text)[files.MEMORY_SETTING]
    except (RecallError, ValueError, LookupError, TypeError, RecursionError):
        return ""
    return environment.expand_user(moved) if isinstance(moved, str) and moved.isprintable() else ""
