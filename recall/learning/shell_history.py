"""Past shell calls, read and matched by the same code as in the hooks."""

import math
import re
import shlex
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import islice

from recall.engine.shell.lexer import is_assignment
from recall.engine.shell.patterns import CommandPattern
from recall.engine.shell.programs import base_name, programs_with
from recall.engine.shell.script import Command, Script
from recall.learning.evidence import Run, RunResult
from recall.learning.proposal import PastOutcomes
from recall.model.trigger import Trigger
from recall.problems import PatternError
from recall.sources.derive.commands import calls_as_written
from recall.text.words import without_quoting

_PIECES_PER_WORD = 12
_MAX_LEADING = 3
_MAX_MATCHES = 2000
_SCRIPT = re.compile(r"[\w./-]+\.(?:py|[cm]?[jt]s|sh|rb|pl|php|exs|ps1)")
_VERB = re.compile(r"[a-z][a-z_]*(?:[:.-][a-z][a-z\d]*)*(?<!\...)(?<!\....)(?<!\.json)(?<!\.yaml)(?<!\.toml)")
_RUNNERS = ("make", "node", "python", "bash", "sh", "perl")


class PastCommand:
    """One simple command of a call, parted into what comes before the program, the program, and its arguments."""

    def __init__(self, command: Command) -> None:
        self.call = calls_as_written(command)[-1]
        self.command = command
        self.words = command.words
        at = next((at for at, word in enumerate(self.words) if base_name(word) == self.call.written), 0)
        self.before, self.name, self.arguments = self.words[:at], self.words[at], self.words[at + 1 :]

    @cached_property
    def verbs(self) -> list[str]:
        """The first operands, as far as they look like subcommands, tasks or a script."""
        verbs: list[str] = []
        for at, word in enumerate(self.call.operands[:_MAX_LEADING]):
            if at >= self.call.subcommands and (self.flag_before(word) or not self._may_be_a_verb(word)):
                break
            verbs.append(word)
        return verbs

    @cached_property
    def depth(self) -> int:
        """How many verbs it takes to say what is being done: one for `git push`, two for `npm run build`."""
        depth = max(self.call.subcommands, 1)
        return min(len(self.verbs), depth + (self.verbs[depth - 1 : depth] in (["run"], ["exec"])))

    @property
    def title(self) -> str:
        return as_pattern([self.call.written, *self.verbs[: self.depth]])

    @property
    def only_asks(self) -> bool:
        """Whether the command only asks for help, or where a program is."""
        wants_help = self.arguments[-1:] == ["-h"] or not {"--help", "help", "--version"}.isdisjoint(self.arguments)
        return wants_help or self.call.program in ("which", "type", "command", "whereis")

    @property
    def wrappers(self) -> list[str]:
        return [word for word in self.before if not is_assignment(word)]

    @cached_property
    def pieces(self) -> Counter[str]:
        return Counter(piece for word in [self.call.program, *self.arguments] for piece in _first_pieces(word))

    def likeness(self, other: "PastCommand") -> float:
        return 2 * (self.pieces & other.pieces).total() / (self.pieces.total() + other.pieces.total())

    def flag_before(self, word: str) -> str:
        """The flag of which the word is, or may well be, the value."""
        at = self.arguments.index(word) if word in self.arguments else 0
        previous = self.arguments[at - 1] if at and not word.startswith("-") else ""
        is_known_value = any(value == word for _, _, value in self.call.flags)
        could_take_one = re.fullmatch(r"--\w[\w-]*" if self.call.entry else r"--\w[\w-]*|-\w", previous)
        return previous if could_take_one or (is_known_value and previous.startswith("-")) else ""

    def _may_be_a_verb(self, word: str) -> bool:
        """The operands of a known program that has no subcommands are data, unless it runs them."""
        takes_verbs = not self.call.entry or self.call.subcommands or self.call.program in _RUNNERS
        return bool(takes_verbs and (_VERB.fullmatch(word) or _SCRIPT.fullmatch(word)))


class ShellHistory:
    """Parses each command once, and only if some pattern could match it."""

    def __init__(self, runs: Sequence[Run] = (), wrappers: tuple[str, ...] = (), deadline: float = math.inf) -> None:
        """Past `deadline`, by `time.monotonic`, any use raises TimeoutError."""
        self.runs = runs
        self.programs = programs_with(wrappers)
        self._deadline = deadline
        self._steps: dict[str, list[PastCommand]] = {}
        self._unquoted = cache(without_quoting)
        self._holding: dict[str, list[Run]] = {}

    @cached_property
    def programs_run(self) -> set[str]:
        """The first words of the calls that worked."""
        return {run.command.partition(" ")[0] for run in self.runs if run.result == RunResult.WORKED}

    def steps(self, command: str, is_powershell: bool = False) -> list[PastCommand]:
        if time.monotonic() > self._deadline:
            raise TimeoutError
        if command not in self._steps:
            found = Script(command, self.programs, is_powershell).commands
            self._steps[command] = [PastCommand(simple) for simple in found if simple.chain]
        return self._steps[command]

    def steps_of(self, run: Run) -> list[PastCommand]:
        return self.steps(run.command, run.is_powershell)

    def is_bystander(self, step: PastCommand) -> bool:
        return step.call.program in self.programs.bystanders

    def is_reader(self, step: PastCommand) -> bool:
        return step.call.program in self.programs.readers

    def matching(self, trigger: Trigger, runs: Iterable[Run]) -> list[Run]:
        """The runs on which a `command` rule fires; none if its pattern is unusable."""
        return list(self._matching(trigger, runs))

    def past(self, trigger: Trigger) -> Iterator[Run]:
        """The kept runs on which a `command` rule fires, the latest first, and no more than it takes to judge it."""
        return islice(self._matching(trigger, None), _MAX_MATCHES)

    def _matching(self, trigger: Trigger, runs: Iterable[Run] | None) -> Iterator[Run]:
        try:
            pattern = CommandPattern(trigger.pattern, self.programs)
        except PatternError:
            return
        program, (arguments, *other_spellings) = (
            without_quoting(pattern.program_literals()[0]),
            pattern.argument_literals(),
        )
        runs = self._runs_holding(program) if runs is None else runs
        for literal in map(without_quoting, [program] if other_spellings else [*arguments, program]):
            runs = [run for run in runs if literal in self._unquoted(run.command)]
        exceptions = trigger.exceptions
        yield from (run for run in runs if any(pattern.finds(step.command, exceptions) for step in self.steps_of(run)))

    def _runs_holding(self, program: str) -> list[Run]:
        if program not in self._holding:
            self._holding[program] = [run for run in reversed(self.runs) if program in self._unquoted(run.command)]
        return self._holding[program]


def backtest_of(matched: Iterable[Run]) -> PastOutcomes:
    results = Counter(run.result for run in matched)
    return PastOutcomes(results.total(), results[RunResult.FAILED], results[RunResult.WORKED])


def as_pattern(words: Iterable[str]) -> str:
    return " ".join(word if re.fullmatch(r"[\w@%+=:,./*~-]+", word) else shlex.quote(word) for word in words)


def pieces_of(word: str) -> list[str]:
    return re.findall(r"\w+", word)


def _first_pieces(word: str) -> list[str]:
    """A commit message must not outweigh the rest of its command."""
    return [word.partition("=")[0]] if word.startswith("-") else pieces_of(word[:300])[:_PIECES_PER_WORD] or [word]
