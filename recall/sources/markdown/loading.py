"""What an instruction file tells the host that loads it: which files it is for, and which it imports."""

import os
import re
from typing import NamedTuple

from recall import environment
from recall.engine.globs import split_list
from recall.hosts.instructions import stated_globs
from recall.problems import RecallError
from recall.project.files import MEGABYTE, read_text, without_paste_marks
from recall.project.layout import stays_inside
from recall.sources.front_matter import split_front_matter

_MAX_IMPORTS, _MAX_BYTES = 100, 2 * MEGABYTE
_EVERY_FILE = {"*", "**", "**/*"}
_CODE_OR_COMMENT = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)", re.M | re.S)
_IMPORT = re.compile(r"(?<![^\s(*])@((?:\\ |[\w./~+-]){1,300}\.(?:md|mdc|mdx|markdown|txt))(?![\w/-]|\.\w)", re.I)
_TRACE = re.compile(rb"\A\W{0,100}---|@[^\n@]{1,900}\.(?:md|markdown|txt)", re.I)


class Loaded(NamedTuple):
    scope: str
    imports: list[str]
    """Paths inside the boundary, which may not exist."""


def load(path: str, boundary: str, scope: str) -> Loaded:
    """`scope` is that of its folder, or of the file that imports it."""
    try:
        text = read_text(path, _MAX_BYTES, boundary).text if _may_tell(path, boundary) else ""
    except (RecallError, OSError):
        text = ""  # Whoever reads its lessons names the cause.
    fields, body, _ = split_front_matter(without_paste_marks(text))
    globs = [glob.strip("\"' ") for cell in stated_globs(fields) for glob in split_list(_unbracketed(cell)) if glob]
    if globs and _EVERY_FILE.isdisjoint(globs):
        scope = ",".join(_within(scope, glob.removeprefix("./")) for glob in globs)
    names = _IMPORT.findall(_CODE_OR_COMMENT.sub(" ", body))[:_MAX_IMPORTS] if "@" in body else []
    paths = (os.path.join(os.path.dirname(path), environment.expand_user(name.replace("\\ ", " "))) for name in names)
    return Loaded(scope, [path for path in map(os.path.normpath, paths) if stays_inside(path, boundary)])


def _may_tell(path: str, boundary: str) -> bool:
    """Every build asks this of every file, and few have front matter or an import, so the bytes are not decoded."""
    if not (os.path.isfile(path) and stays_inside(path, boundary)):
        return False
    with open(path, "rb") as file:
        return bool(_TRACE.search(file.read(_MAX_BYTES).replace(b"\0", b"")))


def folder_scope(folder: str) -> str:
    return re.sub(r"[][*?{},!\\]", r"\\\g<0>", folder) + "/**"


def _unbracketed(text: str) -> str:
    """A list such as `[*.ts, *.tsx]` is not valid YAML, and so arrives as text."""
    return text[1:-1] if text.startswith("[") and text.endswith("]") else text


def _within(scope: str, glob: str) -> str:
    """The globs of a rule file in a subfolder start there."""
    if not scope.endswith("/**") or len(split_list(scope)) > 1 or glob.startswith(folder := scope.removesuffix("**")):
        return glob
    if glob.startswith("!"):
        return "!" + _within(scope, glob[1:])
    return folder + (glob.lstrip("/") if "/" in glob.rstrip("/") else f"**/{glob}")
