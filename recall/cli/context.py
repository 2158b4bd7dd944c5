"""Which project a command works on."""

import os

from recall.homes import find_project
from recall.project.layout import CURATED_INDEX, Project

_CLONE_FILES = ("build_index.py", "recall/hook.py", f"index/{CURATED_INDEX}")


class Context:
    def __init__(self, clone: str = "") -> None:
        self.root = ""
        self._clone = clone

    def project(self, cwd: str = "") -> Project:
        root = find_project(self.root, cwd).root
        is_clone = all(os.path.isfile(os.path.join(root, name)) for name in _CLONE_FILES)
        return Project(root, self._clone or root * is_clone)
