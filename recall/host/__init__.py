"""Everything that is particular to Claude Code: its payloads, replies and settings."""
