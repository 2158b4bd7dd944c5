"""Reads a shell command: what it runs, where, and on which files."""
