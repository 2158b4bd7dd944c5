"""Finds the Markdown files that hold lessons, and notes each place where another could appear."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from recall import environment
from recall.engine.globs import expand_braces, path_matches
from recall.hosts import instructions
from recall.problems import PatternError, Problem
from recall.project.config import Config
from recall.project.layout import Project
from recall.sources.markdown.auto_memory import auto_memory_folder
from recall.sources.markdown.folders import WatchedPaths, files_below, is_a_project
from recall.sources.markdown.loading import Loaded, folder_scope, load

Kind = Literal["log", "memory", "instructions"]
MISTAKES_FILE = "reports/mistakes.md"
MAX_FILES = 500
_MAX_FOLDERS = 2000
_MAX_IMPORT_DEPTH = 5
# Each session start looks for a new file in these few. One that is further down is found by the next build.
_FOLDERS_WATCHED, _NAMES_WATCHED = 40, instructions.NAMES[:3]
_MARKDOWN = (".md", ".mdc", ".mdx", ".markdown", ".txt")
_LOG = r"(lessons|mistakes|learnings)\.md"
# These names mean the same in any folder, whereas `lessons.md` could be a course's.
_LOG_ANYWHERE = r"(lessons[-_ ]?learn(ed|t).*|.*(gotcha|pitfall).*|mistakes)\.md"
_ANY_LOG = f"{_LOG}|{_LOG_ANYWHERE}"
_OWN = instructions.OWN_FOLDER
_HOST_NAMES = "|".join(map(re.escape, instructions.NAMES))
_AT_THE_TOP: dict[Kind, str] = {"log": _ANY_LOG, "memory": r"memory\.md", "instructions": rf"{_HOST_NAMES}|soul\.md"}
_PLACES: dict[str, dict[Kind, str]] = {
    "": _AT_THE_TOP,
    "reports": {"log": r"mistakes\.md"},
    "docs": {"log": _ANY_LOG},
    "tasks": {"log": _ANY_LOG},
    ".learnings": {"log": r"(?!readme).*\.md"},
    _OWN: _AT_THE_TOP,
    f"{_OWN}/rules": {"log": _ANY_LOG},
    f"{_OWN}/memory": {"memory": r"(?!readme).*\.md"},
}
_RULE_FOLDERS = "|".join(map(re.escape, instructions.RULE_FOLDERS))
# Here case counts, as `docs/agents.md` is a page about agents.
_DEEPER_INSTRUCTIONS = re.compile(rf"(.+?)/(({re.escape(_OWN)}/)?({_HOST_NAMES})|({_RULE_FOLDERS})/.+\.mdc?)")
_FOLDER_OF_NOTES = rf"(\.\w+|tasks|memory|notes|ai|agents?|{_OWN.lstrip('.')})"
_DEEPER_LOG = re.compile(rf"(.*/)?({_LOG_ANYWHERE}|{_FOLDER_OF_NOTES}/{_LOG}|\.learnings/errors\.md)", re.I)


class SourceFile(NamedTuple):
    path: str
    name: str
    """As notes and listings show it."""
    kind: Kind
    boundary: str
    scope: str = ""
    """Globs of the files that its rules are about: its subfolder, or those that its front matter names."""
    is_global: bool = False
    """Whether it is the user's own, and holds in every project."""


class Discovery:
    def __init__(self, project: Project, config: Config) -> None:
        self.problems: list[Problem] = []
        self._project, self._config, self._watch = project, config, WatchedPaths()
        self.watched = self._watch.states
        self._globs: dict[Kind, list[str]] = {
            "log": self._expanded(config.logs),
            "memory": self._expanded(config.memories),
            "instructions": self._expanded(config.instructions),
        }
        self._skipped = [glob.lower() for glob in self._expanded(config.skip_sources, must_stay_inside=False)]
        self.files = self._with_imports(_without_twins(filter(self._is_wanted, self._everything())))
        if len(self.files) > MAX_FILES:
            reason = f"it and later files are not read, as {MAX_FILES} is the limit; list some under skip_sources"
            self.problems.append(Problem(self.files[MAX_FILES].name, 0, reason))
            del self.files[MAX_FILES:]

    def _is_wanted(self, file: SourceFile) -> bool:
        return not any(path_matches(glob, file.name.lower()) for glob in self._skipped)

    def _with_imports(self, files: list[SourceFile]) -> list[SourceFile]:
        """Each with the scope that it states, and then the files that they import, which take that scope."""
        found: list[SourceFile] = []
        taken = {key for file in files for key in (file.name, os.path.realpath(file.path))}
        for _ in range(_MAX_IMPORT_DEPTH + 1):
            level, files = files[: MAX_FILES + 1], []
            for file in level:
                self._watch.add(file.path)
                loaded = Loaded(file.scope, []) if file.kind == "memory" else load(file.path, file.boundary, file.scope)
                found.append(file._replace(scope=loaded.scope))
                for path in loaded.imports if file.kind == "instructions" else ():
                    name = _shown(path, file.boundary or self._project.root)
                    imported = found[-1]._replace(path=path, name=name)
                    if taken.isdisjoint(keys := (name, os.path.realpath(path))) and self._is_wanted(imported):
                        taken.update(keys)
                        self._watch.add(path)
                        files += [imported] if os.path.isfile(path) else []
        return found

    def _everything(self) -> Iterator[SourceFile]:
        """A worktree has its own copy of what is committed, and takes the rest from its main checkout."""
        for checkout in dict.fromkeys((self._project.root, self._project.main_checkout)):
            yield from self._configured(checkout)
            yield from self._in_usual_places(checkout, "")
            # A folder that leads out of the project is not listed, but the loss of this file should be named.
            if os.path.lexists(path := os.path.join(checkout, MISTAKES_FILE)):
                yield SourceFile(path, MISTAKES_FILE, "log", checkout)
            for name in (
                it for glob in instructions.project_globs() for it in self._watch.files_matching(glob, checkout)
            ):
                yield SourceFile(os.path.join(checkout, name), name, "instructions", checkout)
        if is_a_project(self._project.root):
            yield from self._in_subfolders(self._project.root)
        if self._project.user_home in self._project.homes:
            yield from self._users_own()
        if self._config.auto_memory:
            yield from self._auto_memory()

    def _in_subfolders(self, root: str) -> Iterator[SourceFile]:
        names = list(files_below(root, _MAX_FOLDERS))
        folders = dict.fromkeys(name.rpartition("/")[0] for name in names if "/" in name and not name.startswith("."))
        for folder in list(folders)[:_FOLDERS_WATCHED]:
            for name in _NAMES_WATCHED:
                self._watch.add(os.path.join(root, folder, name))
        for name in (name for name in names if name.lower().endswith((".md", ".mdc"))):
            if _DEEPER_LOG.fullmatch(name):
                yield SourceFile(os.path.join(root, name), name, "log", root)
            elif found := _DEEPER_INSTRUCTIONS.fullmatch(name):
                scope = "" if found[1] in instructions.HIDDEN_FOLDERS else folder_scope(found[1])
                yield SourceFile(os.path.join(root, name), name, "instructions", root, scope)

    def _users_own(self) -> Iterator[SourceFile]:
        for folder, glob in instructions.user_globs():
            for path in (os.path.join(folder, name) for name in self._watch.files_matching(glob, folder, "")):
                yield SourceFile(path, _shown(path, self._project.root), "instructions", "", is_global=True)

    def _in_usual_places(self, checkout: str, folder: str) -> Iterator[SourceFile]:
        for entry in self._watch.entries(os.path.join(checkout, folder), checkout):
            name = f"{folder}/{entry.name}".lstrip("/")
            if name.lower() in _PLACES:
                yield from self._in_usual_places(checkout, name)
            for kind, names in _PLACES[folder.lower()].items():
                if re.fullmatch(names, entry.name, re.I) and not entry.name.startswith((".", "hookify.")):
                    yield SourceFile(entry.path, name, kind, checkout)

    def _configured(self, checkout: str) -> Iterator[SourceFile]:
        for kind, globs in self._globs.items():
            for name in (name for glob in globs for name in self._watch.files_matching(glob, checkout)):
                if name.lower().endswith(_MARKDOWN) or name in globs:
                    yield SourceFile(os.path.join(checkout, name), name, kind, checkout)

    def _expanded(self, globs: tuple[str, ...], *, must_stay_inside: bool = True) -> list[str]:
        expanded = []
        for glob in globs:
            try:
                if must_stay_inside and (glob.startswith(("/", "~")) or ".." in glob.split("/")):
                    raise PatternError("it must be a path from the project's root, and stay inside it")
                expanded += expand_braces(glob.removeprefix("./"))
            except PatternError as error:
                self.problems.append(Problem("config.yaml", 0, f"the glob {glob[:80]!r} is ignored: {error}"))
        return expanded

    def _auto_memory(self) -> Iterator[SourceFile]:
        folder, boundary = auto_memory_folder(self._project.main_checkout, self._watch)
        for entry in self._watch.entries(folder, boundary):
            if entry.name.lower().endswith(".md") and not entry.name.startswith("."):
                yield SourceFile(entry.path, _shown(entry.path, self._project.root), "memory", boundary)


def _without_twins(files: Iterable[SourceFile]) -> list[SourceFile]:
    """The first file of each name. A link gives way to its target, as when CLAUDE.md leads to AGENTS.md."""
    by_name: dict[str, SourceFile] = {}
    for file in files:
        by_name.setdefault(file.name, file)
    links_first = sorted(by_name.values(), key=lambda file: not os.path.islink(file.path))
    unique = set({os.path.realpath(file.path): file for file in links_first}.values())
    return [file for file in by_name.values() if file in unique]


def _shown(path: str, root: str) -> str:
    for folder, short in ((root, ""), (environment.expand_user("~"), "~/")):
        if path.startswith(prefix := os.path.join(folder, "")):
            return short + path.removeprefix(prefix).replace(os.sep, "/")
    return path
