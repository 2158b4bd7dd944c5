"""The plain values that the rest of recall passes around."""
