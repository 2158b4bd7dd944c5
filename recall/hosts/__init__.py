"""The agents that recall serves, each in a folder of its own."""
