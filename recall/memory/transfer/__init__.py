"""Memories in and out: JSON Lines, other tools' stores, and backups."""
