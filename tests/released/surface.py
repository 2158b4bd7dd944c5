"""What a release offers to programs. To record one: `python -m tests.released.surface > tests/released/COMMIT.json`."""

import ast
import importlib
import inspect
import json
from pathlib import Path

import click


def parameters(value):
    try:
        signature = inspect.signature(value) if inspect.isfunction(value) or inspect.isclass(value) else None
    except ValueError:  # An exception or a TypedDict.
        return []
    return [name for name in signature.parameters if not name.startswith("_")] if signature else []


def options(command, path="recall"):
    found = {path: [flag for option in command.params if isinstance(option, click.Option) for flag in option.opts]}
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        found |= options(command.get_command(None, name), f"{path} {name}")
    return found


def interfaces():
    from recall.cli import cli
    from recall.server.tools import TOOLS
    from recall.ui import app

    routes = {path: [] for table in (app.PAGES, app.PARTS, app.CHANGES) for path in table}
    return {
        "commands": options(cli),
        "tools": {name: list(tool.arguments) for name, tool in TOOLS.items()},
        "routes": routes,
    }


def python_names():
    package = Path(importlib.import_module("recall").__file__).parent
    names = {}
    for file in sorted(package.rglob("*.py")):
        name = ".".join(file.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
        if not name.endswith("__main__"):
            module = importlib.import_module(name)
            nodes = [
                node for node in ast.parse(file.read_bytes()).body if isinstance(node, ast.FunctionDef | ast.ClassDef)
            ]
            public = [
                *(node.name for node in nodes),
                *vars(module).get("__all__", ()),
                *vars(module).get("_MODULES", ()),
            ]
            names |= {f"{name}:{each}": parameters(getattr(module, each)) for each in public if each[0] != "_"}
    return names


if __name__ == "__main__":
    print(json.dumps(interfaces() | {"names": python_names()}, sort_keys=True).replace("], ", "],\n"))
