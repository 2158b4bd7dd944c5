"""Where a pattern that came with no `on` is meant to be looked for."""

import re
import shutil
from collections.abc import Mapping

from recall.engine.shell.patterns import CommandPattern
from recall.engine.shell.programs import Programs
from recall.problems import PatternError
from recall.sources.distinctive import is_common

_FILES = re.compile(r"(?=.*[./])(?=.*\*|.*\w/$)[\w./*{},-]+")
_CODE = re.compile(r"(console|os|sys|process|self|this|window|document)\.\w+|[\w.]+\(.*")


def fitting_on(pattern: str, programs: Programs) -> str:
    """Guesses `on` for a form, which shows its choice. `recall add` tells only commands from text."""
    if _FILES.fullmatch(pattern):
        return "path"
    if looks_like_a_command(pattern, programs):
        return "command"
    return "content" if _CODE.fullmatch(pattern) else "any"


def with_guessed_on(cells: Mapping[str, str], programs: Programs, *, search_path: bool = True) -> Mapping[str, str]:
    """Gives on=command to what looks like a command. As a substring, `npm install` would find `pnpm install` too."""
    if cells.get("on") or cells.get("paths"):
        return cells
    is_command = looks_like_a_command(cells.get("pattern", ""), programs, search_path=search_path)
    return {**cells, "on": "command"} if is_command else cells


def looks_like_a_command(pattern: str, programs: Programs, *, search_path: bool = True) -> bool:
    """Whether a pattern starts with a program. Without `search_path`, the answer is the same on every machine."""
    program, *arguments = pattern.split() or [""]
    if not re.fullmatch(r"(\./[\w./-]+|[a-z][\w.+-]*)", program) or "=" in arguments:
        return False
    is_known = bool(programs.entry(programs.name_of(program))[1]) or program.startswith("./")
    has_flag = any(re.match(r"--?[A-Za-z]", word) for word in arguments)
    if not (is_known or has_flag or (search_path and arguments and not is_common(program) and shutil.which(program))):
        return False
    try:
        CommandPattern(pattern, programs)
    except PatternError:
        return False
    return True
