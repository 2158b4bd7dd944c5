"""Rebuild the index from every source, as `recall build` does."""

import sys

from recall.hook import use_clone

clone = use_clone()
try:
    import ahocorasick  # noqa: F401

    from recall.cli import main
except ImportError as error:
    sys.exit(f"{error}. Run `make install`, then `.venv/bin/python build_index.py`.")
main(["build", *sys.argv[1:]], clone=clone)
