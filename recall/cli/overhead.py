"""What recall adds to every session before any lesson: the descriptions of its tools and skills."""

import json
import os

from recall.hosts.wiring import all_wirings
from recall.project.layout import Project
from recall.setup.skills import shipped_files
from recall.setup.wiring_checks import wired_hosts
from recall.sources.front_matter import split_front_matter


def overhead(project: Project) -> dict[str, int]:
    """How many characters recall adds to a session."""
    from recall.mcp.tools.table import TOOLS

    folders = {wiring.skills_folder(project, user) for wiring in all_wirings() for user in (False, True)}
    wired = wired_hosts(project)
    has_plugin = any(wiring.plugin(project)[0] for wiring in wired)
    installed = [
        path
        for name, path in shipped_files().items()
        if has_plugin or any(os.path.exists(f"{folder}/{name}") for folder in folders)
    ]
    skills = sum(
        len(str(text))
        for path in installed
        for text in split_front_matter(path.read_text(encoding="utf-8")).fields.values()
    )
    listing = json.dumps([tool.listing() for tool in TOOLS.values()], separators=(",", ":"))
    tools = len(listing) if any(wiring.wants_memory(project) for wiring in wired) else 0
    return {"tools": tools, "skills": skills, "characters": tools + skills}
