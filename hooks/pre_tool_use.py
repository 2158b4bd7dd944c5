"""PreToolUse: match the intent of a tool call, and answer with a note or a pause."""

import os
import sys

sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.realpath(__file__))))
try:
    from recall.hook import main_in_clone
except Exception:
    sys.exit(0)  # A broken install must not break the session. `recall doctor` names it.
main_in_clone("pre_tool_use")
