"""Usage: python -m bench [speed] [precision] [limits]. Exits 1 if a target is missed."""

import platform
import sys

from bench import limits, precision, speed
from bench.data import ABSENT

SUITES = {"speed": speed.figures, "precision": precision.figures, "limits": limits.figures}

if ABSENT:
    print(f"Skipped: {ABSENT}.")
    sys.exit(0)
if unknown := set(sys.argv[1:]) - set(SUITES):
    sys.exit(f"No such suite: {', '.join(unknown)}. Choose from {', '.join(SUITES)}.")
print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
missed = False
for name in sys.argv[1:] or SUITES:
    for figure in SUITES[name]():
        print(figure, flush=True)
        missed |= figure.misses_target
sys.exit(missed)
