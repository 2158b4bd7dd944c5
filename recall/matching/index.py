"""Reads the compiled index in place, touching only the pages that one call needs.

The file is plain data: `MAGIC`, then one list of blobs (see `Blobs`). Blob 0 is a JSON header, blob 1 holds the
rules, then come one `LiteralTable` for each channel that the header names, each rule's arguments, the index of what
the history watches, a JSON manifest for the events that are not calls, and a checksum. `compiler.py` writes it.
"""

from _imp import source_hash

from recall import fastjson
from recall.matching import Action
from recall.text import without_quoting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from mmap import mmap
    from typing import Any

    from recall.matching.match import Match
    from recall.matching.rule import Rule


MAGIC = b"recall\x00\x02"
PIECE = 4
# Looking up one piece of text costs about a fifth of adding one literal to the automaton.
_PIECES_PER_LITERAL = 5
# Costs, in characters searched. A few plain searches are over before the automaton's library has loaded.
_CHARACTERS_PER_SEARCH, _CHARACTERS_TO_LOAD_THE_AUTOMATON = 100, 200_000


class DamagedIndexError(ValueError):
    pass


class Blobs:
    """A list of byte strings: their count, then count + 1 offsets, all 32-bit and native, then the bytes."""

    def __init__(self, data: memoryview) -> None:
        self.count = data[:4].cast("I")[0]
        start = 4 * (self.count + 2)
        self.offsets = data[4:start].cast("I")
        self.data = data[start:]
        if self.offsets[self.count] != len(self.data):
            raise DamagedIndexError("it is not as long as its header says")

    def __getitem__(self, number: int) -> memoryview:
        return self.data[self.offsets[number] : self.offsets[number + 1]]

    def text(self, number: int) -> str:
        return str(self[number], "utf-8", "surrogatepass")


class LiteralTable:
    """Literals, and for each the rules that need it.

    Each literal is filed in a hash table under one 4-byte piece of itself, so a short text selects the few literals
    that it could hold, and the automaton is built from those alone.
    """

    def __init__(self, data: memoryview) -> None:
        parts = Blobs(data)
        self.literals, self.rules, self.buckets = Blobs(parts[0]), Blobs(parts[1]), Blobs(parts[2])
        self.too_short_to_file = parts[3].cast("I")
        self.rules_with_no_literal = parts[4].cast("I")

    def select(self, text: str) -> set[int]:
        is_long = len(text) > _PIECES_PER_LITERAL * self.literals.count
        candidates = range(self.literals.count) if is_long else self._filed_under_pieces_of(text)
        selected = set(self.rules_with_no_literal)
        for number in self._found_in(text, candidates):
            selected.update(self.rules[number].cast("I"))
        return selected

    def _filed_under_pieces_of(self, text: str) -> list[int]:
        pieces = pieces_of(text.encode("utf-8", "surrogatepass"))
        candidates = list(self.too_short_to_file)
        size, offsets = self.buckets.count, self.buckets.offsets
        entries = self.buckets.data.cast("I")
        for piece in pieces:
            slot = piece % size
            for entry in range(offsets[slot] >> 2, offsets[slot + 1] >> 2, 2):
                if entries[entry] == piece:
                    candidates.append(entries[entry + 1])
        return candidates

    def _found_in(self, text: str, candidates: "Collection[int]") -> set[int]:
        if len(candidates) * (len(text) + _CHARACTERS_PER_SEARCH) < _CHARACTERS_TO_LOAD_THE_AUTOMATON:
            return {number for number in candidates if self.literals.text(number) in text}
        import ahocorasick

        automaton = ahocorasick.Automaton(ahocorasick.STORE_INTS)
        for number in candidates:
            automaton.add_word(self.literals.text(number), number)
        if not automaton:
            raise DamagedIndexError("a literal is empty")
        automaton.make_automaton()
        return {number for _, number in automaton.iter(text)}


def pieces_of(data: bytes) -> set[int]:
    """Every run of four bytes, as an integer."""
    view, pieces = memoryview(data), set[int]()
    for start in range(min(PIECE, len(data))):
        pieces.update(view[start : len(data) - (len(data) - start) % PIECE].cast("I"))
    return pieces


def checksum(data: bytes | memoryview) -> bytes:
    return source_hash(0, data)


class Index:
    def __init__(self, data: "bytes | memoryview | mmap") -> None:
        if data[: len(MAGIC)] != MAGIC:
            raise DamagedIndexError("it does not start like an index")
        try:
            self._parts = Blobs(memoryview(data)[len(MAGIC) :])
            self._rules, self._arguments = Blobs(self._parts[1]), Blobs(self._parts[self._parts.count - 4])
            header = fastjson.loads(self._parts.text(0))
            self.stamp: str = header["stamp"]
            """What the files that it was built from looked like."""
            self.enabled: bool = header["enabled"]
            self.may_pause: bool = header["pause"]
            self.wrappers: list[str] = header["wrappers"]
            self.watched: dict[str, str] = header.get("watched", {})
            """More files whose change makes it stale, and what they looked like."""
            self.keeps_history: bool = header["history"]
            self.watches_creation: bool = header["creation"]
            self._channels: list[str] = header["channels"]
        except (LookupError, TypeError, ValueError) as error:
            raise DamagedIndexError("it is cut short or overwritten") from error

        self._watches: Index | None = None

    def __len__(self) -> int:
        return self._rules.count

    def is_whole(self) -> bool:
        """This reads every page, so calls do not ask."""
        last = self._parts.count - 1
        return checksum(self._parts.data[: self._parts.offsets[last]]) == self._parts[last]

    def manifest(self) -> "Any":
        return fastjson.loads(self._parts.text(self._parts.count - 2))

    def watches(self) -> "Index":
        """What the history must notice, as rules: see `conditions.watch_rules`."""
        if self._watches is None:
            self._watches = self._open_part(self._parts[self._parts.count - 3])
        return self._watches

    def _open_part(self, data: memoryview) -> "Index":
        return Index(data)

    def has(self, channel: str) -> bool:
        return channel in self._channels

    def select(self, channel: str, folded_text: str) -> set[int]:
        """The numbers of the rules that could match this text."""
        return LiteralTable(self._parts[2 + self._channels.index(channel)]).select(folded_text)

    def has_arguments_in(self, folded_text: str, number: int) -> bool:
        """Whether the text holds every word that a command rule needs, and not just the rarest."""
        choices = self._arguments.text(number).split("\n")
        return any(all(map(folded_text.__contains__, words.split("\0"))) for words in choices)

    def rule(self, number: int) -> "Rule":
        from recall.matching.rule import FIELDS, Rule

        fields: Any = dict(zip(FIELDS, self._rules.text(number).split("\0"), strict=True))
        return Rule(**fields)

    def rules(self) -> "list[Rule]":
        return [self.rule(number) for number in range(len(self))]

    def rules_of(self, lessons: list[str]) -> "list[Rule]":
        """A rule for each of these lessons that is still in the index."""
        by_lesson = {rule.lesson: rule for rule in self.rules()} if lessons else {}
        return [by_lesson[lesson] for lesson in lessons if lesson in by_lesson]


def find_matches(index: Index, action: Action) -> "list[Match]":
    """The matches of the rules that have no condition, the most pressing first."""
    return [match for match in find_places(index, action) if not match.rule.only_if]


def find_places(index: Index, action: Action, every_place: bool = False) -> "list[Match]":
    """Where rules' patterns are: pauses first, then curated before derived, then the longer pattern.

    A rule with a condition comes once for each place, as that may hold at one and not at another.
    """
    candidates = candidates_for(index, action)
    if not candidates:
        return []
    from recall.matching.match import places_of

    matches = []
    for rule in map(index.rule, sorted(candidates)):
        for match in places_of(rule, action, index.wrappers):
            matches.append(match)
            if not (every_place or rule.only_if):
                break
    return sorted(matches, key=lambda match: (not match.pauses, match.rule.derived, -len(match.rule.pattern)))


def candidates_for(index: Index, action: Action) -> set[int]:
    """The numbers of the rules that could match."""
    found: set[int] = set()
    for part in (action, *action.parts):
        for channel, texts in part.texts_by_channel():
            if any(texts) and index.has(channel):
                found |= index.select(channel, "\n".join(map(part.folded, texts)))
    return found | _candidates_for_the_shell(index, action) if action.tool and action.command else found


def _candidates_for_the_shell(index: Index, action: Action) -> set[int]:
    """Parsing waits until the text holds a rule's program and its arguments, or a piece of a rule's path."""
    text = without_quoting(action.folded(action.command))
    named = index.select("program", text) if index.has("program") else set()
    named = named and named & index.select("argument", text)
    found = {number for number in named if index.has_arguments_in(text, number)}
    for channel in ("path", "read"):
        if index.has(channel) and action.shell_may(write=channel == "path"):
            found |= index.select(channel, f"{action.folded(action.cwd)}\n{text}")
    if "\\" in action.command and index.has("text") and action.shell_may(write=True):
        found |= index.select("text", action.folded(action.command).replace("\\", ""))
    return found
