"""The `only_if` column. A new clause is a class and a row of the table in `events.py` or `states.py`."""
