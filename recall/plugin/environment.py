"""The plugin's virtual environment, in the data folder that the host gives it."""

import os
import sys
from zlib import crc32

ROOT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
READY, FAILED, LOG = "ready", "failed", "setup.log"
EXTRAS_VARIABLE = "RECALL_PLUGIN_EXTRAS"


class Environment:
    """What `installer` wrote in READY once it had finished. `python` is "" until then."""

    def __init__(self, folder: str = "") -> None:
        self.folder = folder or os.environ["CLAUDE_PLUGIN_DATA"]
        self.python, self.libraries, self.cache_tag, self.made_from = [*self.read(READY).split("\n"), "", "", ""][:4]
        if not os.path.exists(self.python):
            self.python = ""

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def read(self, name: str) -> str:
        try:
            with open(self.path(name), "rb") as file:
                return file.read().decode(errors="surrogateescape")
        except OSError:
            return ""

    def suits_this_python(self) -> bool:
        return self.cache_tag == sys.implementation.cache_tag

    def is_current(self) -> bool:
        return bool(self.python) and self.made_from == recipe()

    def command(self, *arguments: str) -> "list[str]":
        """The `recall` command, with the plugin's code."""
        code = "import sys; sys.path.insert(0, sys.argv.pop(1)); from recall.cli import main; main()"
        return [self.python, "-I", "-c", code, ROOT, *arguments]


def recipe() -> str:
    """Changes when an update of the plugin, or the user, may want other libraries."""
    with open(os.path.join(ROOT, "pyproject.toml"), "rb") as file:
        return f"{crc32(file.read())} {os.environ.get(EXTRAS_VARIABLE, '')}"


def hand_over(command: "list[str]") -> None:
    """Let the command take this process's place. On Windows, exec would end the process that the host is watching."""
    if sys.platform == "win32":
        import subprocess

        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
