"""Notices a program that recall does not know in front of ones that it does. Command rules cannot see through it."""

import re
from collections import Counter

from recall.engine.shell.lexer import KEYWORDS
from recall.engine.shell.programs import programs_with
from recall.hosts.transcripts.steps import Call, TranscriptStep

ENOUGH = 3
_START = re.compile(r"(?:^|&& |; )([a-z][\w.-]*) ([a-z][\w.-]*) [a-z-]")
_TAKE_A_NAME = frozenset(
    ("which", "type", "whereis", "where", "hash", "help", "tldr", "pgrep", "killall", "gem", "apk")
)
_SEARCHED = 300


class Launchers:
    def __init__(self, wrappers: tuple[str, ...]) -> None:
        self._programs = programs_with(wrappers)
        self._pairs: Counter[tuple[str, str]] = Counter()

    def see(self, step: TranscriptStep) -> None:
        if isinstance(step, Call):
            for pair in set(_START.findall(step.command, 0, _SEARCHED)):
                self._pairs[pair] += 1

    def merge(self, other: "Launchers") -> None:
        self._pairs += other._pairs

    def counts(self) -> dict[str, int]:
        found: Counter[str] = Counter()
        for (front, behind), count in self._pairs.items():
            is_unknown = not self._programs.is_known(front) and front not in _TAKE_A_NAME and front not in KEYWORDS
            if is_unknown and self._programs.entry(behind)[1].get("subcommands"):
                found[front] += count
        return {front: count for front, count in found.most_common(5) if count >= ENOUGH}

    def advice(self) -> list[str]:
        return [
            f"`{name}` stood in front of a known program in {count} calls, and command rules do not see through it. "
            f"If it runs what follows, add `wrappers: [{name}]` to config.yaml"
            for name, count in self.counts().items()
        ]
