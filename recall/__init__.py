"""Gives a coding agent the lesson it needs at the moment it reaches for the tool. `recall.api` is the Python API."""

__version__ = "0.2.0"
