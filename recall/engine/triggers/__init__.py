"""What each word of the `on` column means. `table.py` lists them."""
