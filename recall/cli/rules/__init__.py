"""The commands that add, list, try and check rules."""
