from contextlib import suppress

from recall.measuring.outcomes.settling import settle
from recall.measuring.stats import Stats, read_stats
from recall.problems import RecallError
from recall.project.layout import Project

_SECONDS_TO_CATCH_UP = 0.1


def latest_stats(project: Project) -> tuple[Stats, bool]:
    """The figures, and whether they take in all of the log yet."""
    is_whole = False
    with suppress(RecallError):  # The store is busy, so the page shows what it already holds.
        is_whole = settle(project, seconds=_SECONDS_TO_CATCH_UP)
    return read_stats(project), is_whole
