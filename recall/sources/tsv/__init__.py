"""The rules that people write as rows of `index/*.tsv`."""

from recall import serve_moved_names

serve_moved_names(__name__, "cells", "reader", "writer")
