"""The index for many calls. A hook builds a small automaton for its one; here each is built whole, once."""

from typing import Any

import ahocorasick

from recall.matching.index import Index, LiteralTable
from recall.matching.rule import Rule


class WarmIndex(Index):
    def __init__(self, data: bytes | memoryview) -> None:
        super().__init__(data)
        self._tables: dict[str, _WholeTable] = {}
        self._read: dict[int, Rule] = {}
        self._manifest = None

    def rule(self, number: int) -> Rule:
        if number not in self._read:
            self._read[number] = super().rule(number)
        return self._read[number]

    def manifest(self) -> Any:
        """Read once, so that the histories of a replay share its strings."""
        self._manifest = self._manifest or super().manifest()
        return self._manifest

    def _open_part(self, data: memoryview) -> Index:
        return WarmIndex(data)

    def select(self, channel: str, folded_text: str) -> set[int]:
        if channel not in self._tables:
            self._tables[channel] = _WholeTable(self._parts[2 + self._channels.index(channel)])
        return self._tables[channel].select(folded_text)


class _WholeTable(LiteralTable):
    def __init__(self, data: memoryview) -> None:
        super().__init__(data)
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_INTS)
        for number in range(self.literals.count):
            self._automaton.add_word(self.literals.text(number), number)
        self._automaton.make_automaton()
        self._always = set(self.rules_with_no_literal)
        self._numbers = [self.rules[number].cast("I").tolist() for number in range(self.literals.count)]

    def select(self, text: str) -> set[int]:
        found = {number for _, number in self._automaton.iter(text)} if self._automaton else ()
        return self._always.union(*map(self._numbers.__getitem__, found))
