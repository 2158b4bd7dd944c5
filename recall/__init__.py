"""Gives a coding agent the lesson it needs at the moment it reaches for the tool."""

__version__ = "0.1.0"
