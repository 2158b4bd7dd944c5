"""Stop and SubagentStop: hold the turn once if a step was missed."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
try:
    from recall.hook import answer
except Exception:
    sys.exit(0)  # A broken install must not break the session. `recall doctor` names it.
answer("stop", in_clone=True)
