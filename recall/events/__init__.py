"""What a hook does at each event of a session. `respond.py` is the way in."""
