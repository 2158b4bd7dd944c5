"""Where rules come from. A source is a function that yields the rules and the problems that it finds."""

from collections.abc import Callable, Iterator

from recall.problems import Problem
from recall.project.config import Config
from recall.project.homes import Project
from recall.sources import catalogue
from recall.sources.rules import Kept, PlacedRule, Watched
from recall.sources.tsv import reader

Source = Callable[[Project, Config], Iterator[PlacedRule | Problem | Watched | Kept]]


def _rows_and_lessons(project: Project, config: Config) -> Iterator[PlacedRule | Problem | Watched | Kept]:
    """A promoted rule keeps its id, and its row takes the place of the derived one."""
    rows = list(reader.read_rules(project, config))
    promoted = {found.rule.id for found in rows if isinstance(found, PlacedRule)}
    yield from rows
    for found in catalogue.read_rules(project, config):
        if not (isinstance(found, PlacedRule) and found.rule.id in promoted):
            yield found


SOURCES: tuple[Source, ...] = (_rows_and_lessons,)

__all__ = ["SOURCES", "Kept", "PlacedRule", "Source", "Watched"]
