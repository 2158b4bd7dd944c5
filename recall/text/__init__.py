"""Words, similarity, secrets and JSON. This package knows nothing of rules, hosts or files."""
