"""Words, stems, similarity and secrets. Knows nothing of rules, hosts or files."""
