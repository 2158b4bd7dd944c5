"""Usage: python -m bench.common_code. Counts `common_code.txt` afresh from the packages installed here."""

import random
import shutil
import textwrap
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import markdown_it

from recall.sources.derive import common_code
from recall.sources.derive.common_code import PIECE_LINES, features

_BANDS = (0.2, 0.3, 0.5, 0.8, 1, 1.5, 2, 3, 4, 6, 10, 30)
_FEWEST_PACKAGES = 3
_HEADER = """\
# Words, alone and with their neighbours, common in Python and JavaScript. Made by `python -m bench.common_code`.
# Each line starts with how many in a hundred 30-line pieces hold each of its entries.
"""


def pieces_by_language(count: int, *, for_testing: bool) -> dict[str, list[tuple[Path, str]]]:
    """Random pieces of the packages installed here. Half of the files make the table, and the other half test it."""
    npm = Path(shutil.which("npm") or "/no/npm/here").resolve().parents[1]
    files = {"Python": Path(markdown_it.__file__).parents[1].rglob("*.py"), "JavaScript": npm.rglob("*.[jt]s")}
    chance, found = random.Random(3), {}
    for language, paths in files.items():
        half = sorted(
            path for path in paths if zlib.crc32(f"{path.parent.name}/{path.name}".encode()) % 2 == for_testing
        )
        pieces = [(path, piece) for path in half if path.is_file() for piece in _pieces(path)[:20]]
        if pieces:
            found[language] = chance.sample(pieces, min(count, len(pieces)))
    return found


def _pieces(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
    return ["\n".join(lines[at : at + PIECE_LINES]) for at in range(0, len(lines) - PIECE_LINES + 1, PIECE_LINES)]


def _rates(pieces: list[tuple[Path, str]]) -> dict[str, float]:
    counts: Counter[str] = Counter()
    folders = defaultdict(set)
    for path, piece in pieces:
        counts.update(found := {feature for feature in features(piece) if feature.isprintable() and len(feature) < 40})
        for feature in found:
            folders[feature].add(path.parent)
    return {name: 100 * count / len(pieces) for name, count in counts.items() if len(folders[name]) >= _FEWEST_PACKAGES}


def write_table() -> None:
    by_language = [_rates(pieces) for pieces in pieces_by_language(30_000, for_testing=False).values()]
    bands = defaultdict(list)
    for feature in sorted(set().union(*by_language)):
        rates = [rates.get(feature, 0) for rates in by_language]
        rate = (max(rates) + sum(rates) / len(rates)) / 2  # A project is mostly in one language.
        if rate >= _BANDS[0]:
            bands[min(_BANDS, key=lambda band: abs(band - rate))].append(feature)
    wrap = textwrap.TextWrapper(112, break_long_words=False, break_on_hyphens=False).wrap
    lines = [f"{band} {line}\n" for band in sorted(bands, reverse=True) for line in wrap(" ".join(bands[band]))]
    Path(common_code.__file__).with_suffix(".txt").write_text(_HEADER + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    write_table()
