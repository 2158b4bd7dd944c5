"""What is kept about a running session, and the words that its model reads."""
