"""Keeps a derived trigger to the files and folders that its lesson is about."""

import re
from itertools import takewhile

from recall.matching.globs import split_list
from recall.matching.rule import PER_SESSION
from recall.matching.trigger import Trigger

_PROSE = ("md", "mdx", "mdc", "markdown", "rst", "adoc", "txt")
_EVERYTHING = ("*", "**", "**/*")


def scope_of(folder_globs: str, stated: list[str]) -> list[str]:
    """The globs of a file's front matter, within those of its subfolder. No glob means the whole project."""
    outer = [glob for glob in split_list(folder_globs) if glob]
    inner = [glob.removeprefix("./") for globs in stated for glob in split_list(globs) if glob]
    if not inner or any(glob in _EVERYTHING for glob in inner):
        return outer
    folder = _folder_of(outer[0]) if len(outer) == 1 else ""
    return [_within(folder, glob) for glob in inner] if folder else inner


def scoped(trigger: Trigger, globs: list[str]) -> Trigger:
    if trigger.on == "content":
        globs = [trigger.paths] if trigger.paths else globs
        # Prose only talks about code, unless the lesson is about prose.
        named = re.findall(r"[.{,](\w+)(?=[,}]|$)", ",".join(globs))
        return trigger._replace(paths=",".join([*globs, *(f"!*.{ending}" for ending in _PROSE if ending not in named)]))
    if trigger.on == "path":
        return trigger._replace(paths=",".join(globs))
    folders = dict.fromkeys(_folder_of(glob) for glob in globs if not glob.startswith("!"))
    if not folders or "" in folders:
        return trigger
    return trigger._replace(only_if="cwd " + "|".join(f'"{folder}/**"' for folder in folders), rearm=PER_SESSION)


def _within(folder: str, glob: str) -> str:
    if glob.startswith(("!", f"{folder}/")):
        return glob
    return f"{folder}/{glob.lstrip('/')}" if "/" in glob.rstrip("/") else f"{folder}/**/{glob}"


def _folder_of(glob: str) -> str:
    """The folders that it starts with, up to the first wildcard."""
    return "/".join(takewhile(lambda name: not re.search(r'[*?{}"|]', name), glob.lstrip("/").split("/")[:-1]))
