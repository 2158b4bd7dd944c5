"""Finds the commands that a shell call really runs, and holds `on=command` patterns against them."""
