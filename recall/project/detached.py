"""Work that no hook may wait for runs in a process of its own, which outlives the hook and the host."""

import os
import subprocess
import sys
from collections.abc import Mapping

from recall import environment
from recall.project.layout import PACKAGE

_BOOT = "import sys; sys.path += sys.argv[{count} + 1:]; from {module} import {name}; {name}(*sys.argv[1:{count} + 1])"


def start_detached(
    module: str, function: str, *arguments: str, variables: Mapping[str, str] | None = None, cwd: str = os.sep
) -> subprocess.Popen[bytes]:
    """Call the function there. Anyone can read a process's arguments, so they must hold no secret."""
    boot = _BOOT.format(module=module, name=function, count=len(arguments))
    folders = [os.path.dirname(PACKAGE), *filter(os.path.isabs, sys.path)]
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", boot, *arguments, *folders],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=cwd,
        env=variables or environment.variables(),
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
