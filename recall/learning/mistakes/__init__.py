"""Rules from usage errors that came back."""
