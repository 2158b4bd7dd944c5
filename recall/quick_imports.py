"""Cheaper imports for the short-lived process of a wired hook. Nothing else uses this, and nothing depends on it.

Two things cost more than the matching does, each about a fifth of the interpreter's whole start-up:

- Searching for thirty small modules. Ours are at known places, so they are loaded from there.
- Importing `os`, which builds every abstract collection for the sake of `os.environ`. Our modules get a stand-in
  made of `posix` and `posixpath`, which turns to the real `os` for anything that those lack.
"""

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

_CONTENT_WITH_THE_STAND_IN = ("recall", "posixpath", "genericpath")


class QuickImports:
    def __enter__(self) -> None:
        self._standard: Any = builtins.__import__
        self._os: ModuleType | None = None
        builtins.__import__ = self._import

    def __exit__(self, *exception: object) -> None:
        builtins.__import__ = self._standard

    def _import(
        self, name: str, globals: "Any" = None, locals: "Any" = None, fromlist: "Any" = (), level: int = 0
    ) -> "Any":
        if name == "os" and not level and sys.platform != "win32":
            importer = (globals or {}).get("__name__", "")
            if importer.partition(".")[0] in _CONTENT_WITH_THE_STAND_IN:
                return self._os or self._make_os()
        elif name.partition(".")[0] == "recall" and not level:
            module = _load(name)
            for member in fromlist or ():
                if not hasattr(module, member):
                    _load(f"{name}.{member}")
            return module if fromlist else sys.modules["recall"]
        return self._standard(name, globals, locals, fromlist, level)

    def _make_os(self) -> "ModuleType":
        def decode(name: bytes) -> str:
            return name.decode(sys.getfilesystemencoding(), "surrogateescape")

        posix = self._standard("posix")
        self._os = type(sys)("os")
        members = vars(self._os)
        members.update(vars(posix), __name__="os", sep="/")
        members["environ"] = {decode(name): decode(value) for name, value in posix.environ.items()}
        members["__getattr__"] = lambda name: getattr(self._standard("os"), name)
        members["path"] = self._standard("posixpath")
        return self._os


def _load(name: str) -> "ModuleType":
    if name in sys.modules:
        return sys.modules[name]
    parent_name, _, own_name = name.rpartition(".")
    parent, module = _load(parent_name), type(sys)(name)
    path = f"{parent.__path__[0]}/{own_name}"
    try:
        module.__package__, module.__file__ = parent_name, f"{path}.py"
        code = _code(name, module.__file__)
    except FileNotFoundError:
        module.__package__, module.__file__, module.__path__ = name, f"{path}/__init__.py", [path]
        code = _code(name, module.__file__)
    sys.modules[name] = module
    try:
        exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    setattr(parent, own_name, module)
    return module


def _code(name: str, file: str) -> "Any":
    """Through the standard loader, which checks and refreshes the cached bytecode."""
    loader: Any = type(__spec__.loader)
    return loader(name, file).get_code(name)
