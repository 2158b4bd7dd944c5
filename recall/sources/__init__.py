"""Where rules come from. A source is a function that yields the rules and the problems that it finds."""

from collections.abc import Callable, Iterator

from recall.problems import Problem
from recall.project import Project
from recall.project.config import Config
from recall.sources import catalogue
from recall.sources.rules import Kept, PlacedRule, Watched
from recall.sources.tsv import reader

Source = Callable[[Project, Config], Iterator[PlacedRule | Problem | Watched | Kept]]
SOURCES: tuple[Source, ...] = (reader.read_rules, catalogue.read_rules)
__all__ = ["SOURCES", "Kept", "PlacedRule", "Source", "Watched"]
