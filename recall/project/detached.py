"""Work that no hook may wait for runs in a process of its own, which outlives the hook and the host."""

import os
import sys

from recall.project import PACKAGE, user_home_folder

_BOOT = "import sys; sys.path += sys.argv[3:]; from {} import {} as job; job(*sys.argv[1:3])"


def start_detached(module: str, function: str, root: str, clone: str, cwd: str) -> None:
    """Call `function(root, clone)` there. Anyone can read a process's arguments, so they hold only paths."""
    import subprocess

    folders = [os.path.dirname(PACKAGE), *filter(os.path.isabs, sys.path)]
    subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _BOOT.format(module, function), root, clone, *folders],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=cwd,
        env={**os.environ, "RECALL_HOME": user_home_folder()} if not clone else None,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
