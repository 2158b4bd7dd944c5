"""The knowledge base: files cut into pieces at their headings. A piece is a card of the tier KNOWLEDGE."""
