"""How common a trigger is in this project, judged from a bounded sample of its files and of its latest commits."""

import os
import re
import time
from collections import Counter
from functools import cached_property
from itertools import chain

from recall.engine.globs import path_matches, required_literals
from recall.model.trigger import Trigger
from recall.problems import PatternError
from recall.project.files import MEGABYTE
from recall.project.git import checkout_at, run_git
from recall.sources.derive.common_code import PIECE_LINES
from recall.sources.markdown.folders import files_below, is_a_project
from recall.text.words import count_whole

MAX_FOLDERS, MAX_FILES, MAX_COMMITS = 1000, 300, 200
_BYTES_PER_FILE = 12 * 1024
_HISTORY_BYTES = MEGABYTE
_LINES_PER_CHANGE = 300
_SECONDS = 0.7
# A lesson's subject is bound to be somewhere in the project. Only what is in more places than this counts against it.
_EXPECTED_PLACES = 3
_WORD = re.compile(r"\w+", re.ASCII)
_NOT_CODE = re.compile(
    r"(\.(md|mdx|mdc|rst|txt|lock|sum|svg|map|snap|csv|tsv|jsonl|log|pem|key)|-lock\.\w+|\.min\.\w+)$"
    r"|(^|/)\.(env|recall/)",
    re.I,
)
# A repository's config can name diff drivers and gpg for git to run. Each is turned off here.
_GIT_LOG = (
    "-c core.quotePath=false log --patch --unified=0 --format= --no-merges "
    "--no-ext-diff --no-textconv --no-show-signature --no-renames --no-notes --ignore-submodules --submodule=short "
    f"--no-color --relative --no-prefix --max-count={MAX_COMMITS}"
)


class _Corpus:
    def __init__(self, paths: list[str], pieces: list[str]) -> None:
        """`pieces` are in lower case, and each about the size of an edit."""
        self._paths, self._pieces = paths, pieces
        self._pieces_by_word = Counter(chain.from_iterable(set(_WORD.findall(piece)) for piece in pieces))

    def rate_of_text(self, text: str) -> float:
        if any(self._pieces_by_word[word] <= _EXPECTED_PLACES for word in _WORD.findall(text)):
            return 0  # As for most triggers, which spares them the search.
        return _rate([text in piece and count_whole(text, piece, stop_at=1) > 0 for piece in self._pieces])

    def rate_of_glob(self, glob: str) -> float:
        try:
            literals = required_literals(glob)
            return _rate([any(map(path.__contains__, literals)) and path_matches(glob, path) for path in self._paths])
        except PatternError:
            return 0


class Sample:
    """Nothing is read until a trigger is asked about."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._rates: dict[Trigger, float] = {}

    def rate(self, trigger: Trigger) -> float:
        """In how many of a hundred edits it would fire. A command is looked for as text, as in scripts."""
        if trigger not in self._rates:
            text, is_a_glob = trigger.pattern, trigger.on == "path"
            rates = (
                each.rate_of_glob(text) if is_a_glob else each.rate_of_text(text.lower()) for each in self._corpora
            )
            self._rates[trigger] = max(rates, default=0)
        return self._rates[trigger]

    @cached_property
    def _corpora(self) -> list[_Corpus]:
        return [_files(self._root), _history(self._root)] if is_a_project(self._root) else []


def _rate(hits: list[bool]) -> float:
    return 100 * max(sum(hits) - _EXPECTED_PLACES, 0) / max(len(hits), 1)


def _files(root: str) -> _Corpus:
    paths = [path for path in files_below(root, MAX_FOLDERS) if not _NOT_CODE.search(path)]
    paths = paths[:: len(paths) // MAX_FILES + 1]
    deadline, pieces = time.monotonic() + _SECONDS, []
    for path in paths:
        if time.monotonic() < deadline:
            pieces += _in_pieces(_start_of(os.path.join(root, path)).splitlines())
    return _Corpus(paths, pieces)


def _start_of(path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(_BYTES_PER_FILE)
    except OSError:
        return ""
    return "" if b"\0" in data else data.decode(errors="replace")


def _history(root: str) -> _Corpus:
    paths, pieces = [], []
    patches = checkout_at(root) and run_git(root, *_GIT_LOG.split(), seconds=_SECONDS, most_bytes=_HISTORY_BYTES)
    for change in re.split(r"^\+\+\+ ", patches or "", flags=re.M)[1:]:
        path, *lines = change.split("\n")
        paths.append(path.strip())
        if not _NOT_CODE.search(paths[-1]):
            pieces += _in_pieces([line[1:] for line in lines[:_LINES_PER_CHANGE] if line.startswith("+")])
    return _Corpus(paths, pieces)


def _in_pieces(lines: list[str]) -> list[str]:
    return ["\n".join(lines[start : start + PIECE_LINES]).lower() for start in range(0, len(lines), PIECE_LINES)]
