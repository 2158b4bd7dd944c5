"""Where things are and how they are read and written: homes, git, paths, config and state."""
