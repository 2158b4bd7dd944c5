"""Where Claude Code keeps its own files. Nothing here writes."""

import os

from recall.environment import folder_from
from recall.hosts.payloads import end_of_file
from recall.project.git import checkout_at

MEMORY_SETTING = "autoMemoryDirectory"
MEMORY_FOLDER = "memory"
"""In a project's entry in `projects/`."""
MAX_NAME_LENGTH = 200
_LONGEST_SKILL = 200_000


def config_folder() -> str:
    return folder_from("CLAUDE_CONFIG_DIR", "~/.claude")


def projects_folder() -> str:
    return os.path.join(config_folder(), "projects")


def folder_name(launch_path: str) -> str:
    """What the name of a launch folder's entry in `projects/` starts with. The host ends a longer one with a hash."""
    letters = (
        letter if letter.isascii() and letter.isalnum() else "--" if ord(letter) > 0xFFFF else "-"
        for letter in os.path.realpath(launch_path)
    )
    return "".join(letters)[:MAX_NAME_LENGTH]


def memory_owner(main_checkout: str) -> str:
    """The folder that the auto memory is filed under. The worktrees of a bare repository share the repository's."""
    checkout = checkout_at(main_checkout)
    return checkout.shared_folder if checkout and checkout.is_linked else main_checkout


def memory_settings(checkout: str) -> tuple[list[str], str]:
    """The project's files that can move the auto memory, the strongest first, and the user's."""
    own = [os.path.join(checkout, ".claude", name) for name in ("settings.local.json", "settings.json")]
    return own, os.path.join(config_folder(), "settings.json")


def inline_commands(skill: str, launch_folder: str) -> str:
    """What a skill or a command file runs as it loads, written as !`command` or in a ```! block."""
    name = skill.removeprefix("/")
    if not name or ".." in name or "\\" in name:
        return ""
    places = (f"skills/{name}/SKILL.md", f"commands/{name.replace(':', '/')}.md")
    paths = (f"{folder}/{place}" for folder in (config_folder(), f"{launch_folder}/.claude") for place in places)
    text = next(filter(None, (end_of_file(path, _LONGEST_SKILL) for path in paths)), "")
    blocks = [part.partition("```")[0] for part in text.split("```!")[1:]]
    return "\n".join([*(part.partition("`")[0] for part in text.split("!`")[1:]), *blocks])
