"""Code spans that name a file or a folder."""

import re

from recall.matching.trigger import Trigger

_SOURCE = "py js jsx mjs cjs ts tsx go rs rb java kt swift c h cc cpp hpp cs php ex dart vue svelte md json yml yaml"
_OTHER = (
    "toml ini cfg conf lock sum mod txt csv tsv xml html css scss sql sh ps1 bat proto graphql prisma tf gradle kts "
    "csproj plist pbxproj xcconfig mdx rst ipynb jsonc jsonl env xlf resx snap properties lua nix zig hcl pkl exs pyi"
)
_EXTENSIONS = frozenset(f"{_SOURCE} {_OTHER}".split())
_NAMES_WITHOUT_ONE = re.compile(
    r"(Dockerfile|Makefile|Justfile|Gemfile|Podfile|\.env(\.[\w*]+)?|\.\w+(ignore|rc|attributes))"
)
_EVERYDAY = re.compile(
    r"(\*\*/)?((index|main|app|types?|utils?|config|mod|lib|page|route|layout|__init__|conftest|models?|schema|settings|server|api)"
    r"\.\w+|readme\.md|changelog\.md|package\.json|pyproject\.toml|cargo\.toml|makefile|\.gitignore)",
    re.I,
)
_EVERYWHERE = re.compile(
    rf"(\*\*/)?((src|lib|app|apps|core|tests?|docs|packages|internal|pkg|cmd|server|client|components|\*+)/\**)*"
    rf"(\*+([._](test|spec))?\.({_SOURCE.replace(' ', '|')}))?"
)


def is_a_place(code: str) -> bool:
    if not re.fullmatch(r"[\w.*~$@/\\:#<>{},\[\]-]{3,200}", code) or "://" in code or code.startswith(("@", "-")):
        return False
    path = _without_position(code)
    name = path.rpartition("/")[2]
    is_a_member = re.fullmatch(
        r"\.*(process|meta|os|import\.meta|res|response|req|request|console|self|this)\.\w+", name
    )
    has_extension = "." in name[1:] and name.rpartition(".")[2] in _EXTENSIONS and not is_a_member
    is_a_folder = path.endswith(("/", "/*", "/**")) and not path.startswith("/api")
    return has_extension or is_a_folder or bool(_NAMES_WITHOUT_ONE.fullmatch(name)) or _is_outside(path)


def place_trigger(code: str) -> Trigger:
    path = _without_position(code)
    if _is_outside(path):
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


def _without_position(code: str) -> str:
    return re.sub(r"(?<=\w)(::?|#)[\w:-]+$", "", code).replace("\\", "/")


def _is_outside(path: str) -> bool:
    return bool(re.match(r"(~|\$HOME|/(tmp|var|etc|usr|opt|home|Users|dev))/.", path))
