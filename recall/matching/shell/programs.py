"""Reads one program's arguments the way the program would: subcommands, flags and operands.

docs/architecture.md describes the fields of `programs.json`.
"""

import os

from recall import fastjson
from recall.text.words import wildcard_matches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Entry = dict[str, Any]


TAKES_VALUE, MAY_HAVE_VALUE = "=", "?"


class Programs:
    def __init__(self, wrappers: list[str]) -> None:
        with open(os.path.join(os.path.dirname(__file__), "programs.json"), "rb") as file:
            data = fastjson.loads(file.read().decode())
        self.synonyms: dict[str, str] = data["synonyms"]
        self.readers = frozenset(data["readers"])
        self.bystanders = frozenset(data["bystanders"])
        self.own_subcommands: str = data["own_subcommands"]
        self._entries: dict[str, Entry] = data["commands"]
        self._spellings: dict[str, dict[str, tuple[str, str]]] = {}
        self._flags_with_synonyms: set[str] | None = None
        for wrapper in wrappers:
            self._add_wrapper(wrapper.split())

    def name_of(self, program: str) -> str:
        """The name under which a program is known: `python` for `python3` and `python3.12`."""
        release, _, minor = program.partition(".")
        return self.synonyms.get(release if minor.isdigit() else program, program)

    def entry(self, path: str) -> "tuple[str, Entry]":
        """The entry for a program or a subcommand, such as `git push`, and the path under which it stands."""
        entry = self._entries.get(path, {})
        return self.entry(entry["like"]) if "like" in entry else (path, entry)

    def spellings(self, listing: str) -> dict[str, tuple[str, str]]:
        """Read `--force,-f --repo=` as {spelling: (main spelling, whether a value follows)}."""
        if listing not in self._spellings:
            table = self._spellings[listing] = {}
            for group in listing.split():
                names = group.rstrip(TAKES_VALUE + MAY_HAVE_VALUE).split(",")
                table.update(dict.fromkeys(names, (names[0], group[-1])))
        return self._spellings[listing]

    def has_synonym(self, flag: str) -> bool:
        """Whether any program knows this flag by another spelling too."""
        if self._flags_with_synonyms is None:
            listings = (entry.get(field, "") for entry in self._entries.values() for field in ("flags", "global"))
            pairs = (item for listing in listings for item in self.spellings(listing).items())
            self._flags_with_synonyms = {main for spelling, (main, _) in pairs if spelling != main}
        return flag in self._flags_with_synonyms

    def _add_wrapper(self, words: list[str]) -> None:
        """From the config: `doppler run`, or `dotenv -e` where `-e` takes a value."""
        names = [word for word in words if not word.startswith("-")]
        path = ""
        for name in names:
            if path:
                self._entries[path] = {"subcommands": 1, **self._entries.get(path, {})}
            path = self.entry(f"{path} {name}".lstrip())[0]
        known = self._entries.get(path, {})
        flags = " ".join([known.get("flags", ""), *(word + TAKES_VALUE for word in words if word not in names)])
        self._entries[path] = {**known, "wraps": 0, "flags": flags, "prefers_dashes": True}


_shared: dict[tuple[str, ...], Programs] = {}


def shared_programs(wrappers: list[str]) -> Programs:
    """Read once in a process that matches many calls."""
    key = tuple(wrappers)
    if key not in _shared:
        _shared[key] = Programs(wrappers)
    return _shared[key]


_LONGEST_CLUSTER = 32
_LONGEST_UNKNOWN_CLUSTER = 5


class Invocation:
    def __init__(self, program: str, programs: Programs) -> None:
        self.written = base_name(program)
        self.program = programs.name_of(self.written)
        self.operands: list[str] = []
        self.subcommands = 0
        """How many of the operands, from the first, are subcommands."""
        self.respelled: list[str] = []
        """The subcommands that have other spellings too."""
        self.flags: list[tuple[str, str, str | None]] = []
        """Main spelling, spelling used, and value."""
        self.path, self.entry = programs.entry(self.program)
        self._programs = programs
        self._from_first_operand: list[str] = []
        self._style = self.entry.get("style", "clusters" if self.entry else "unknown")
        self._global_flags: str = self.entry.get("global", "")
        self._subcommands_left: int = self.entry.get("subcommands", 0)

    def read(self, words: list[str]) -> list[str]:
        """Take in the arguments. A wrapper returns the words of the command that it runs."""
        position, takes_flags = 0, self.entry.get("data_after") != 0
        while position < len(words):
            word = words[position]
            if takes_flags and _is_flag(word):
                position += self.read_flag(word, words[position + 1 : position + 2], self.flags)
                if self.flags[-1][0] == self.entry.get("wraps_after") and not self.operands:
                    name, spelling, module = self.flags.pop()
                    self.flags.append((name, spelling, None))
                    return [module, *words[position + 1 :]] if module else []
            elif takes_flags and word == "--":
                takes_flags = False
                if self.entry.get("prefers_dashes") or self._command_starts_here():
                    return words[position + 1 :]
                if "wraps" not in self.entry:
                    self.operands.append(word)
            elif self._command_starts_here() and not self._waits_for_dashes(words, position):
                return words[position:]
            else:
                self._from_first_operand = self._from_first_operand or words[position:]
                self._add_operand(word)
                takes_flags = takes_flags and self._own_operands() != self.entry.get("data_after")
            position += 1
        self._add_implied_flags()
        return []

    def has_flag(self, *names: str) -> bool:
        return any(name in names for name, _, _ in self.flags)

    def read_flag(self, word: str, following: list[str], flags: list[tuple[str, str, str | None]]) -> int:
        """Add the flags in a word to `flags`, and return how many of the following words that used."""
        known = self._programs.spellings(f"{self._global_flags} {self.entry.get('flags', '')}")
        if self._style == "words" and word.startswith("--") and word.partition("=")[0] not in known:
            word = word[1:]
        spelling, equals, attached = word.partition("=")
        value = attached if equals else None
        if spelling not in known and self._is_cluster(word):
            for position in range(1, min(len(word), _LONGEST_CLUSTER)):
                spelling, rest = "-" + word[position], word[position + 1 :]
                name, marker = known.get(spelling, (spelling, ""))
                if not rest[:1].isalpha() or marker in (TAKES_VALUE, MAY_HAVE_VALUE):
                    value = rest.removeprefix("=") if rest else None
                    break
                flags.append((name, spelling, None))
        name, marker = known.get(spelling, (spelling, ""))
        uses_next = marker == TAKES_VALUE and value is None and bool(following)
        flags.append((name, spelling, following[0] if uses_next else value))
        return int(uses_next)

    def shortcut(self) -> "Invocation | None":
        """The same call under its short name, if it has one: `npm test` for `npm run test`."""
        script = self.operands[self.subcommands : self.subcommands + 1]
        if not script or script[0] not in self.entry.get("shortcuts", ()):
            return None
        short = Invocation(self.written, self._programs)
        short.read(self.operands[self.subcommands :])
        short.flags = self.flags
        return short

    def run_by_name(self) -> "Invocation | None":
        """The program that the first operand names, as in `pnpm wrangler deploy` or `python manage.py flush`."""
        names = self._programs.entry(self.program)[1].get("runs")
        if not names or not self._from_first_operand or self.has_flag("-c"):
            return None
        name, *arguments = self._from_first_operand
        if not wildcard_matches(names, name) or name in self._programs.own_subcommands.split():
            return None
        call = Invocation(name, self._programs)
        call.read(arguments)
        return call

    def _is_cluster(self, word: str) -> bool:
        letters = word[1:].partition("=")[0]
        if self._style == "words" or not letters[:1].isalnum() or letters.isdigit():
            return False
        if self._style == "clusters" or not letters[1:2].isalpha():
            return True
        # Of an unknown program, `-verbose`, `-Force`, `-no-x` and `-tags=x` are far likelier to be words.
        is_capitalised = len(letters) > 3 and letters.istitle()
        return len(letters) <= _LONGEST_UNKNOWN_CLUSTER and not (is_capitalised or "-" in letters or "=" in word)

    def _own_operands(self) -> int:
        return len(self.operands) - self.subcommands

    def _command_starts_here(self) -> bool:
        return self.entry.get("wraps") == self._own_operands() and not self.has_flag(*self.entry.get("inert", ()))

    def _waits_for_dashes(self, words: list[str], position: int) -> bool:
        """Before a wrapper's `--`, a word that is no known program is the value of an option that we do not know."""
        if not self.entry.get("prefers_dashes") or "--" not in words[position:]:
            return False
        return not Invocation(words[position], self._programs).entry

    def _add_operand(self, word: str) -> None:
        if not self._subcommands_left:
            self.operands.append(word)
        elif not word.startswith("+"):  # As in `cargo +nightly build`.
            if alias := self._programs.spellings(self.entry.get("aliases", "")).get(word):
                word = alias[0]
                self.respelled.append(word)
            self.operands.append(word)
            self.subcommands += 1
            self.path, self.entry = self._programs.entry(f"{self.path} {word}")
            self._global_flags += " " + self.entry.get("global", "")
            self._subcommands_left = self.entry.get("subcommands", self._subcommands_left - 1)

    def _add_implied_flags(self) -> None:
        for implied, parts in self.entry.get("implies", {}).items():
            if all(self.has_flag(part) for part in parts):
                self.flags.append((implied, implied, None))


def base_name(program: str) -> str:
    name = program.replace("\\", "/").rstrip("/").rpartition("/")[2] or program
    if name[-4:].lower() in (".exe", ".cmd") and name[:-4].strip("*"):
        name = name[:-4]
    return name.partition("@")[0] or name  # As in `npx prisma@latest`.


def _is_flag(word: str) -> bool:
    return word.startswith("-") and word not in ("-", "--") and not word[1].isspace()
