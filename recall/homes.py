"""Finds the project that a command or a program is to work on."""

from recall.hosts.variables import launch_folder
from recall.project.layout import Project, project_around


def find_project(folder: str = "", cwd: str = "", clone: str = "") -> Project:
    """The project at or above `folder`, else where the host was launched, else `cwd`, else the working directory."""
    return project_around(folder or launch_folder() or cwd, clone)
