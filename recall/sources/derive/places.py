"""The trigger for a file or a folder, and how common edits to it are."""

import re

from recall.model.trigger import Trigger
from recall.sources.markdown.file_names import SOURCE_ENDINGS, is_outside, without_position

_EVERYDAY = re.compile(
    r"(\*\*/)?((index|main|app|types?|utils?|config|mod|lib|page|route|layout|__init__|conftest|models?|schema|settings|server|api)"
    r"\.\w+|readme\.md|changelog\.md|package\.json|pyproject\.toml|cargo\.toml|makefile|\.gitignore)",
    re.I,
)
_EVERYWHERE = re.compile(
    rf"(\*\*/)?((src|lib|app|apps|core|tests?|docs|packages|internal|pkg|cmd|server|client|components|\*+)/\**)*"
    rf"(\*+([._](test|spec))?\.({SOURCE_ENDINGS.replace(' ', '|')}))?"
)


def place_trigger(code: str) -> Trigger:
    path = without_position(code)
    if is_outside(path):
        return Trigger(re.split(r"[*<{]", path.removeprefix("~/").removeprefix("$HOME/"))[0], "any")
    glob = re.sub(r"<[^>]*>|\{[^,}]*\}|\[[^\]]*\]|\.\.\.", "*", re.sub(r"^(\.{0,2}/|\*/)+", "", path))
    glob = "*" + glob if re.fullmatch(r"\.(d|spec|test|min|gen|generated)\.\w+", glob) else glob
    # A lesson often gives only the end of a path.
    return Trigger(f"**/{glob}" if "/" in glob.rstrip("/") and not glob.startswith("**/") else glob, "path")


def everyday_rate(glob: str) -> float:
    """About how many in a hundred edits are to such a file."""
    if _EVERYWHERE.fullmatch(glob) or glob.upper() in ("CLAUDE.MD", "AGENTS.MD"):
        return 100
    return 2 if _EVERYDAY.fullmatch(glob) else 0.6 if glob.endswith(("/", "*")) or "*." in glob else 0.002
