"""Working on rules: adding, editing, linting, testing and adopting them."""
