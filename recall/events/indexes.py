"""Rebuilding the index within a hook, and the closer look at it that an event other than a call can afford."""

from recall.matching import index_file
from recall.matching.index import Index
from recall.project.homes import Project
from recall.session.faults import describe


def current_index(project: Project, *, check_sources: bool = False) -> tuple[Index, str]:
    """The index, rebuilt if need be, and what kept it from being saved."""
    try:
        index = index_file.open_index(project)
        if index is not None and (not check_sources or _is_true_to_every_source(index)):
            return index, ""
    except (LookupError, ValueError):
        pass  # Building it again cures that.
    return rebuilt(project)


def rebuilt(project: Project) -> tuple[Index, str]:
    from recall.build import build, save

    built = build(project)
    try:
        save(project, built)
    except OSError as error:
        return built.open(), describe(error)
    return built.open(), ""


def _is_true_to_every_source(index: Index) -> bool:
    return index.is_whole() and index_file.is_unchanged(index.manifest()["watched"])
