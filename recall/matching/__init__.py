"""Rules, the compiled index and the matcher. Knows no host and reads no user files."""
