"""Where the hosts look for instructions. What only one of the other hosts loads is declared in its `Wiring`."""

import os
from collections.abc import Iterator

from recall.hosts.claude_code.files import config_folder
from recall.hosts.wiring import all_wirings

NAMES = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", "CLAUDE.local.md", "AGENTS.override.md")
"""Loaded from any folder, for the work in that folder. The commonest come first."""
OWN_FOLDER = ".claude"
"""Its instruction files count as those of the folder above, and people keep notes in it too."""
RULE_FOLDERS = {".claude/rules": "*.md", ".cursor/rules": "*.{mdc,md}"}
"""At the root or in any folder, each with the names of its files at any depth."""
HIDDEN_FOLDERS = (".claude", ".cursor", ".codex", ".gemini", ".github")
PERSONAL_MARK = ".local."
"""In the name of a file that is not committed."""
_SCOPE_FIELDS = ("paths", "globs", "applyTo")


def project_globs() -> list[str]:
    in_rule_folders = [f"{folder}/**/{names}" for folder, names in RULE_FOLDERS.items()]
    return [*in_rule_folders, ".cursorrules", *(glob for wiring in all_wirings() for glob in wiring.instructions)]


def user_globs() -> Iterator[tuple[str, str]]:
    """The globs of the user's own instruction files, each with the folder that it starts from."""
    yield from ((config_folder(), glob) for glob in (NAMES[0], "rules/**/*.md"))
    yield from ((wiring.config_folder(), glob) for wiring in all_wirings() for glob in wiring.user_instructions)


def stated_globs(front_matter: dict[str, object]) -> list[str]:
    """The files that a rule file says it is for. Each text may be a list with commas."""
    if str(front_matter.get("alwaysApply")).lower() == "true":
        return []
    stated = next(filter(None, map(front_matter.get, _SCOPE_FIELDS)), [])
    return [text for text in (stated if isinstance(stated, list) else [stated]) if isinstance(text, str)]


def is_personal(name: str) -> bool:
    return PERSONAL_MARK in os.path.basename(name).lower()
