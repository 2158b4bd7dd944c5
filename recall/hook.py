"""The process of a hook: standard input in, the reply out. `events.respond` does the rest.

Settings files name `main`, `main_in_clone` and `main_in_plugin`, so those must keep their names and arguments.
"""

import gc
import sys


def main(hook: str, *, in_clone: bool = False) -> None:
    """Answer, and end the process without Python's shutdown, which takes as long as the matching."""
    answer(hook, in_clone=in_clone)
    import os  # Not at the top, where it would load while garbage is still collected.

    os._exit(0)


def main_in_clone(hook: str) -> None:
    main(hook, in_clone=True)


def main_in_plugin(hook: str) -> None:
    from recall.plugin.hooks import prepare

    if prepare(hook):
        main(hook)


def answer(hook: str, *, in_clone: bool = False) -> None:
    """Answer the payload on standard input. Never raises."""
    gc.set_threshold(100_000)  # A call makes fewer objects than this, and collecting them took a tenth of its time.
    try:
        from recall.events import respond
        from recall.hosts.base import MAX_BYTES

        reply = respond(hook, _read_standard_input(MAX_BYTES + 1), use_clone() if in_clone else "")
        with open(1, "wb", closefd=False) as output:
            output.write(reply.encode(errors="replace"))
    except BaseException:
        pass  # The install is broken, which `doctor` finds by a trial call, or the host has gone.


def use_clone() -> str:
    """Put the libraries in this clone's `.venv` on the path, and return the clone's folder."""
    import os

    from recall.project import PACKAGE

    clone = os.path.dirname(PACKAGE)
    libraries = "Lib" if sys.platform == "win32" else f"lib/python3.{sys.version_info.minor}"
    sys.path.append(os.path.join(clone, ".venv", libraries, "site-packages"))
    return clone


def _read_standard_input(limit: int) -> bytes:
    with open(0, "rb", closefd=False) as source:
        data = source.read(limit)
        while len(data) == limit and source.read(1 << 20):
            pass  # Leaving the rest unread would break the host's pipe.
    return data
