"""A project's homes, and the code that reads and writes its files."""
