"""The agents that recall serves."""
