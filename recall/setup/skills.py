"""Copies the skills and the agent to where Claude Code finds them. A file without our mark is the user's."""

from contextlib import suppress
from pathlib import Path

from recall.project.files import write_atomically
from recall.project.homes import PACKAGE, stays_inside

MARK = b"<!-- `recall init` rewrites this file, and `recall uninstall` removes it. Delete this line to own it. -->\n"


def shipped_files() -> dict[str, Path]:
    """By path from a `.claude` folder. A wheel has them inside the package, and a clone beside it."""
    base = Path(PACKAGE) if Path(PACKAGE, "skills").is_dir() else Path(PACKAGE).parent
    paths = sorted([*base.glob("skills/*/SKILL.md"), *base.glob("agents/*.md")])
    return {path.relative_to(base).as_posix(): path for path in paths}


def install_skills(folder: str, boundary: str, *, dry_run: bool) -> bool:
    """Whether anything is to be written."""
    wanted = {Path(folder, name): source.read_bytes() + b"\n" + MARK for name, source in shipped_files().items()}
    free = [path for path in wanted if stays_inside(str(path), boundary) and (not path.exists() or _is_ours(path))]
    outdated = [path for path in free if not path.exists() or path.read_bytes() != wanted[path]]
    for path in () if dry_run else outdated:
        write_atomically(str(path), wanted[path])
    return bool(outdated)


def remove_skills(folder: str, boundary: str) -> bool:
    """Whether there were any."""
    paths = [Path(folder, name) for name in shipped_files()]
    ours = [path for path in paths if stays_inside(str(path), boundary) and _is_ours(path)]
    for path in ours:
        path.unlink()
        with suppress(OSError):  # A folder that holds anything else stays.
            for parent in path.relative_to(folder).parents[:-1]:
                Path(folder, parent).rmdir()
    return bool(ours)


def _is_ours(path: Path) -> bool:
    return path.is_file() and MARK.strip() in path.read_bytes()
