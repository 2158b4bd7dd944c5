"""SessionEnd: remove old state."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
try:
    from recall.hook import answer
except Exception:
    sys.exit(0)  # A broken install must not break the session. `recall doctor` names it.
answer("session_end", in_clone=True)
