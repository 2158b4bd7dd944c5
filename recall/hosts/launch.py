"""How a host starts our hooks and our server on this machine."""

import os
import re
import shlex
import sys
from importlib.util import find_spec
from typing import NamedTuple

from recall.project.layout import PACKAGE

LIBRARIES = (
    "ahocorasick",
    "chardet",
    "markdown_it",
    "mdurl",
    "orjson",
    "pathspec",
    "re2",
    "Stemmer",
    "tomlkit",
    "yaml",
)
# These refresh the copy of a team's store.
_OPTIONAL_LIBRARIES = ("psycopg", "psycopg_binary", "typing_extensions")
MARK = "from recall.hook import"
# A missing script would make Python exit 2, which a host reads as a denial of every call. This exits 0 regardless.
_BOOT = "import sys\ntry:\n sys.path+=sys.argv[2:]\n {mark} {entry}\n {entry}(sys.argv[1])\nfinally:\n sys.exit(0)"
_FAIL_OPEN = " || true"


class Install(NamedTuple):
    """How a hook is started: an interpreter, and the folders that `-S` keeps off its path."""

    python: str
    folders: tuple[str, ...]
    entry: str = "main"

    def arguments(self, script: str) -> list[str]:
        return ["-I", "-S", "-c", _BOOT.format(mark=MARK, entry=self.entry), script, *self.folders]

    def shell_line(self, script: str) -> str:
        """The hook as one line for a shell. It never fails, since some hosts read a missing interpreter as a denial."""
        words = [self.python, *self.arguments(script)]
        return " ".join(f'"{word}"' if word.startswith("${") else shlex.quote(word) for word in words) + _FAIL_OPEN


def words_of(shell_line: str) -> list[str]:
    try:
        return shlex.split(shell_line.removesuffix(_FAIL_OPEN))
    except ValueError:
        return [shell_line]


def this_install() -> Install:
    # A virtual environment's own `python` is a second process on Windows, and goes when the environment does.
    base = getattr(sys, "_base_executable", "")
    specs = filter(None, map(find_spec, (*LIBRARIES, *_OPTIONAL_LIBRARIES)))
    libraries = [
        os.path.dirname(spec.submodule_search_locations[0] if spec.submodule_search_locations else spec.origin or "")
        for spec in specs
    ]
    folders = dict.fromkeys([os.path.dirname(PACKAGE), *libraries])
    return Install(lasting_path(base if os.path.isfile(base) else sys.executable), tuple(folders))


def server_command() -> list[str]:
    """The command that starts the MCP server. With `-E -P`, no file of the project can stand in for a module."""
    return [lasting_path(sys.executable), "-E", "-P", "-m", "recall", "mcp"]


def is_our_server(command: list[str]) -> bool:
    """Whether it starts some install of recall, be it through a script, `python -m` or `uvx`."""
    names = (re.split(r"[/\\]", word)[-1] for word in command)
    return command[-1:] == ["mcp"] and any(re.fullmatch(r"(pre-action-)?recall(\.exe)?", name) for name in names)


def lasting_path(path: str) -> str:
    """Homebrew deletes a version's folder in `Cellar` when it upgrades, and keeps the link in `opt` current."""
    linked = re.sub(r"/Cellar/([^/]+)/[^/]+/", r"/opt/\1/", path, count=1)
    return linked if os.path.exists(linked) else path
