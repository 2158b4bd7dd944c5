"""An `on=command` pattern, which is read just as a command is."""

from functools import lru_cache

from recall.engine.shell.programs import SHORTEST_FLAG, Invocation, Programs
from recall.engine.shell.script import Command, Script
from recall.problems import PatternError
from recall.text.words import fold, wildcard_matches


class CommandPattern:
    def __init__(self, pattern: str, programs: Programs) -> None:
        script = Script(pattern, programs)
        if script.fault:
            raise PatternError(f"it cannot be read as a command ({script.fault}); fix it or use on=any")
        if not script.commands or any(not command.launchers for command in script.commands[1:]):
            raise PatternError("on=command takes one simple command, with no |, && or ;. Split it or use on=any")
        if any(command.redirections for command in script.commands):
            raise PatternError("on=command does not look at redirections (< and >); leave it out or use on=any")
        command = script.commands[-1]
        calls = command.launchers + command.chain
        self._calls = [call for call in calls if not call.shortcut()]
        self._assignments = command.assignments
        self._programs = programs
        self._asks_for_help = any(call.asks_for_help() for call in calls)

    def finds(self, command: Command, exceptions: list[str]) -> bool:
        if not _all_among(self._assignments, command.assignments):
            return False
        named = self._named_calls(command)
        if named is None or (any(call.asks_for_help() for call in named) and not self._asks_for_help):
            return False
        return not any(_cancels(exception, command, named) for exception in exceptions)

    def program_literals(self) -> list[str]:
        """Texts of which every matching call holds one."""
        name = self._name(self._calls[-1]) if self._calls else self._assignments[0]
        others = [other for other, main in self._programs.synonyms.items() if main == name and name not in other]
        return [_longest_piece(name), *others]

    def argument_literals(self) -> list[list[str]]:
        """More text that every matching call holds: all the words of one of these lists."""
        words, spellings = list(self._assignments), list[str]()
        for call in self._calls:
            for word in call.operands:
                if others := call.respelled.get(word, []) + self._programs.long_names_of(call.program, word):
                    spellings = [word, *others]
                else:
                    words.append(word)
            long_flags = [name for name, _, _ in call.flags if len(name) > 2 and "*" not in name]
            length = SHORTEST_FLAG if "all_flags" in call.entry else None
            words += [name[:length] for name in long_flags if not self._programs.has_synonym(call.program, name)]
            words += [value for _, _, value in call.flags if value]
        pieces = [*map(_longest_piece, words)]
        return [[*pieces, spelling] for spelling in dict.fromkeys(spellings)] or [pieces or [""]]

    def _name(self, call: Invocation) -> str:
        """`python3` means any Python, and `python3.9` only that one."""
        return self._programs.synonyms.get(call.written, call.written)

    def _named_calls(self, command: Command) -> list[Invocation] | None:
        """The invocations that the pattern's own stand for, in order. The last must be the command's own."""
        named: list[Invocation] = []
        inner = command.chain[-1].run_by_name() if command.chain else None
        chain = [*command.chain, inner] if inner else command.chain
        remaining = iter(command.launchers + chain)
        for wanted in self._calls:
            allowed = chain if wanted is self._calls[-1] else None
            found = (call for call in remaining if (allowed is None or call in allowed) and self._fits(wanted, call))
            if (call := next(found, None)) is None:
                return None
            named.append(call)
        return named

    def _fits(self, wanted: Invocation, call: Invocation) -> bool:
        name, depth = self._name(wanted), wanted.subcommands
        if not (wildcard_matches(name, call.program) or wildcard_matches(name, call.written)):
            return False
        if len(call.operands) < depth or not all(map(wildcard_matches, wanted.operands[:depth], call.operands)):
            return False
        operands = iter(call.operands[depth:])
        attached = [at for at, flag in wanted.possible_flags.items() if _has_flags(call, [flag])]  # `--env=prod`
        words = [word for at, word in enumerate(wanted.operands) if at >= depth and at not in attached]
        in_order = all(any(wildcard_matches(word, operand) for operand in operands) for word in words)
        return in_order and _has_flags(call, wanted.flags)


command_pattern = lru_cache(2048)(CommandPattern)


def _has_flags(call: Invocation, flags: list[tuple[str, str, str | None]]) -> bool:
    given = [*call.flags, *call.possible_flags.values()]
    return all(
        any(
            (wildcard_matches(wanted, name) or wildcard_matches(wanted, spelling))
            and (wanted_value is None or wildcard_matches(wanted_value, value or ""))
            for name, spelling, value in given
        )
        for wanted, _, wanted_value in flags
    )


def _cancels(exception: str, command: Command, named: list[Invocation]) -> bool:
    if not exception.startswith("-") or exception == "-":
        # Without its options too, so that `uv run` is found in `uv -q run`.
        plain = " ".join(word for call in command.chain for word in (call.written, *call.operands))
        return any(fold(exception) in fold(text) for text in (command.text, plain, command.simple.stdin))
    if " " in exception and f" {fold(exception)} ".replace("=", " ") in f" {fold(command.text)} ".replace("=", " "):
        return True
    # A long flag counts on a wrapper and after `--` too. A short one means something else there: `nice -n`.
    is_long = exception.startswith("--")
    flag, *following = exception.split(maxsplit=1)
    for call in dict.fromkeys([*command.chain, *named]) if is_long else named:
        flags: list[tuple[str, str, str | None]] = []
        if call.read_flag(flag, following, flags) == len(following) and _has_flags(call, flags):
            return flags[-1][2] is not None or not {"none", "false"}.intersection(call.values_of(flags[-1][0]))
        if is_long and any(exception in (operand, operand.partition("=")[0]) for operand in call.operands):
            return True
    return False


def _all_among(patterns: list[str], words: list[str]) -> bool:
    return all(any(wildcard_matches(pattern, word) for word in words) for pattern in patterns)


def _longest_piece(word: str) -> str:
    return max(word.split("*"), key=len) if "*" in word else word
