"""The literal paths that a Python or Node program, given on the command line or in a heredoc, plainly writes to."""

import ast
import re
import warnings

MAX_LENGTH = 200_000
_NODE_WRITE = r"\b(?:writeFile|appendFile|createWriteStream)(?:Sync)?\(\s*(?:([\"'`])([^\"'`\n]{1,500})\1|(\w+))\s*[,)]"
_NODE_CONSTANT = r"\b(\w+)\s*=\s*([\"'`])([^\"'`\n]{1,500})\2\s*(?:[;,\n]|$)"


def paths_written(language: str, source: str) -> list[str]:
    if len(source) > MAX_LENGTH or not source:
        return []
    return list(dict.fromkeys(_by_python(source) if language == "python" else _by_node(source)))


def _by_node(source: str) -> list[str]:
    constants = {name: text for name, _, text in re.findall(_NODE_CONSTANT, source)}
    return [path for _, text, name in re.findall(_NODE_WRITE, source) if (path := text or constants.get(name))]


def _by_python(source: str) -> list[str]:
    try:
        with warnings.catch_warnings(action="ignore"):  # The program's own are none of the session's business.
            nodes = [node for node in ast.walk(ast.parse(source)) if hasattr(node, "lineno")]
        names: dict[str, list[str]] = {}
        paths = []
        for node in sorted(nodes, key=lambda node: (getattr(node, "lineno", 0), getattr(node, "col_offset", 0))):
            match node:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    names[name] = _paths(value, names)
                case ast.For(target=ast.Name(id=name), iter=ast.List(elts=items) | ast.Tuple(elts=items)):
                    names[name] = [path for item in items for path in _paths(item, names)]
                case ast.For(target=ast.Name(id=name)) | ast.arg(arg=name):
                    names[name] = []
                case ast.Call():
                    paths += _written_by_call(node, names)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    return paths


def _written_by_call(call: ast.Call, names: dict[str, list[str]]) -> list[str]:
    match call:
        case ast.Call(func=ast.Attribute(value=file, attr="write_text" | "write_bytes")):
            return _paths(file, names)
        case ast.Call(
            func=ast.Name(id="open") | ast.Attribute(value=ast.Name(id="io" | "codecs"), attr="open"),
            args=[file, *rest],
        ):
            pass
        case ast.Call(func=ast.Attribute(value=file, attr="open"), args=rest):
            pass
        case _:
            return []
    modes = [*rest[:1], *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]
    writes = any(set(mode) & set("wax+") for node in modes for mode in _paths(node, {}))
    return _paths(file, names) if writes else []


def _paths(node: ast.expr, names: dict[str, list[str]]) -> list[str]:
    """The literal texts that an expression may stand for."""
    match node:
        case ast.Constant(value=str(text)):
            return [text] if len(text) < 4096 else []
        case ast.Name(id=name):
            return names.get(name, [])
        case ast.Call(func=ast.Name(id="Path") | ast.Attribute(attr="Path"), args=[inner]):
            return _paths(inner, names)
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            joined = [f"{start}/{end}" for start in _paths(left, names)[:20] for end in _paths(right, names)[:20]]
            return [path for path in joined if len(path) < 4096]
    return []
