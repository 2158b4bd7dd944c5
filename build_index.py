"""Rebuild the index from every source, as `recall build` does."""

import os
import sys

from recall.cli import main

main(["build", *sys.argv[1:]], clone=os.path.dirname(os.path.realpath(__file__)))
