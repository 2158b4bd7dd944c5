"""Finding cards: by their words, by their meaning, and for a prompt."""
