"""Gets a plugin's hook as far as the ordinary one, or answers for it while the libraries are not there."""

import sys

from recall.plugin.environment import ROOT, Environment, hand_over

_AGAIN = "import sys; sys.path+=sys.argv[2:]; from recall.hook import main; main(sys.argv[1])"


def prepare(script: str, hook: str) -> bool:
    """Whether the hook can go on. If not, it has been answered."""
    environment = Environment()
    if script == "session_start" or not environment.python:
        from recall.plugin.first_use import ensure_installed

        if not ensure_installed(environment, script):
            return False
    if not environment.suits_this_python():
        hand_over([environment.python, "-I", "-S", "-c", _AGAIN, hook, ROOT, environment.libraries])
    sys.path.append(environment.libraries)
    return True
