"""Memories in and out: JSON Lines, other tools' stores, and backups."""

from recall.memory.transfer.backups import back_up, restore
from recall.memory.transfer.batches import Imported
from recall.memory.transfer.exporting import export_lines, export_to
from recall.memory.transfer.importing import import_sources, open_for_dry_run
from recall.memory.transfer.sources import Source, found_stores, sources_at

__all__ = [
    "Imported",
    "Source",
    "back_up",
    "export_lines",
    "export_to",
    "found_stores",
    "import_sources",
    "open_for_dry_run",
    "restore",
    "sources_at",
]
