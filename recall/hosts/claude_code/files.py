"""Where Claude Code keeps its own files. Sources and the host layer both read from there; nothing writes."""

import os

_MAX_NAME_LENGTH = 200


def config_folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join("~", ".claude")))


def projects_folder() -> str:
    return os.path.join(config_folder(), "projects")


def folder_name(launch_path: str) -> str:
    """What the name of a launch folder's entry in `projects/` starts with. The host ends a longer one with a hash."""
    letters = (
        letter if letter.isascii() and letter.isalnum() else "--" if ord(letter) > 0xFFFF else "-"
        for letter in os.path.realpath(launch_path)
    )
    return "".join(letters)[:_MAX_NAME_LENGTH]
