"""Gives a coding agent the lesson it needs at the moment it reaches for the tool. `recall.api` is the Python API.

The plugin loads this file with whatever Python is on the path, so it keeps to Python 3.8.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

__version__ = "0.1.0"


class _MovedModules:
    """The last finder that Python asks, so `moved.py` is loaded only when one of our modules is not found."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if not name.startswith("recall.") or name == "recall.moved":
            return None
        spec: ModuleSpec | None = __import__("recall.moved").moved.spec_of(name)
        return spec


def serve_moved_names(module: str, *submodules: str) -> None:
    """For a module that is still here, though some of its names have moved or been renamed."""

    def on_a_miss(name: str) -> object:
        if name.startswith("_") or name in submodules:  # Python asks for a submodule before it imports it.
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        return __import__("recall.moved").moved.find(module, name)

    vars(sys.modules[module])["__getattr__"] = on_a_miss


sys.meta_path.append(_MovedModules())
