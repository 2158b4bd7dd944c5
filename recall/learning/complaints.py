"""Finds the line of a failure that says what was wrong, and its kind. It knows phrases, and no program."""

import re
from enum import StrEnum
from functools import cache, lru_cache

import re2

from recall.text.secrets import redact_mined


class Trouble(StrEnum):
    NO_PROGRAM = "no program"
    USAGE = "usage"
    ABSENT = "absent"
    """A file, branch or address was not there, which it may be tomorrow."""
    OTHER = "other"
    FINDINGS = "findings"
    """A test, compiler or linter did its job."""
    PASSING = "passing"
    """The network, a lock or a merge conflict."""
    DENIED = "denied"
    """A permission rule kept it from running."""


MAX_COMPLAINT = 240
# Longer output with no word of complaint is a log, whose first line says nothing.
_LINES_OF_A_MESSAGE = 3
_BATCH = 10
_HEAD, _TAIL = 3000, 1500
_THING = (
    r"(?:flag|option|argument|arg|switch|parameter|(?:sub-?)?command|field|task|script|target|recipe|rule|choice|value"
    r"|key|setting|operator|predicate|primary|format|verb|action|usage|syntax|request|input|column|table|protocol)s?"
)
_PHRASES = {
    "failed test": (
        r"^\s*--- fail|^\s*(?:fail|failed)\s+\S+(?:::|\.(?:test|spec)\.)|assert(?:ion)? ?(?:error|fail)|^e\s+assert"
        r"|\b[1-9]\d* (?:tests? |specs? |examples? )?(?:failed|failing|failures?)\b"
        r"|^\s*(?:\d+\) test |✕ |● (?:test suite|.* › )|not ok \d)"
        r"|test result: failed|^=== run |\btests? failed\b|\bfailures?: [1-9]"
    ),
    Trouble.NO_PROGRAM: (
        r"command not found: (\S+)|([^\s:]+): command not found\s*$"
        r"|^(?:\S*sh|\S+\.sh): (?:line )?\d+: ([^\s:]+): not found"
        r"|'([^\s']+)' is not recognized as|^env: ['‘]?([^\s:'’]+)['’]?: no such file"
    ),
    Trouble.USAGE: (
        rf"\b(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|unsupported|undefined|bad|no such|missing|extra"
        rf"|ambiguous|too many|too few|not enough|not a valid|wrong number of|incorrect)(?: \w+){{0,2}} {_THING}\b"
        rf"|\b{_THING}\b.{{0,60}}\b(?:not (?:defined|found|recogni[sz]ed|supported|allowed|set|provided|specified)"
        rf"|required|requires|does ?n[o']t exist|needs an?|deprecated|removed|renamed|replaced)\b"
        r"|\b(?:is|are) required\b|\brequires? (?:an? |at least |exactly |the |--)|\baccepts (?:at most |between )?\d"
        r"|\bmust (?:be )?(?:specif|provid|pass|suppl|set|give|run|use)|\b(?:does ?n[o']t|cannot) (?:accept|take)"
        r"|\bcan(?:not| only) be (?:used|combined)|mutually exclusive|did you mean|is not an? [\w-]+ command"
        r"|\bno (?:task|rule to make|matches found)|(?:syntax|parse) error|failed to parse|bad substitution"
        r"|no module named|cannot find (?:module|package)|externally.managed|read-only variable|not balanced"
        r"|was(?:n't| not) expected|cannot load such file"
        rf"|does ?n[o']t (?:contain|have|define) (?:an? |the )?{_THING}\b"
    ),
    "usage text": r"^\s*usage:",
    Trouble.FINDINGS: (
        r"^\W*[\w./\\-]+\.\w+(?::\d+:[\d ]|:\d+ |\(\d+,\d+\))"
        r"|\berror(?: ts\d+|\[e\d+\])|^\s+\d+:\d+\s+(?:error|warning)"
        r"|\b[1-9]\d* (?:problems?|issues?|offenses?|errors?|warnings?|violations?)\b|^fail\b|would reformat"
        r"|would be reformatted|code style issues|^diff in |\[failed\]|\.{5}failed|pre-commit|could not compile"
        r"|(?:build|compilation|lint|checks?) failed|\tfail\t"
    ),
    Trouble.PASSING: (
        r"timed? ?out|connection (?:refused|reset|closed)|could not resolve host|network is|temporar(?:y|ily)"
        r"|\becon+(?:refused|reset)|rate limit|\bhttp 5\d\d|\b50[234] |\.lock'?: file exists|is locked|already in use"
        r"|\bconflict \(|merge conflict|could not apply|\[rejected\]|would be overwritten|no space left|\bkilled\b"
        r"|nothing to commit|interrupted"
    ),
    Trouble.ABSENT: (
        r"no such file|not found|does ?n[o']t exist|did not match|(?:cannot|can't|could not) (?:find|resolve)"
    ),
    Trouble.OTHER: r"\b(?:\w*error|fatal|err|fail(?:ed|ure)|cannot|can't|could not|unable|denied|refus\w+|abort\w*)\b",
}
_KINDS = list(_PHRASES)
# The group that matches holds the word of the command that the shell stumbled on.
_SHELL_ERROR = re.compile(
    r"^(?:\(eval\)|\S{0,40}sh)(?::\d+|: line \d+)?:"
    r"(?: (?:no matches found|read-only variable|command not found): (.+)|cd:\d+: no such file or directory: (.+)"
    r"| cd: (.+): No such file or directory| (=+) not found| (\S+): command not found)$",
    re.MULTILINE,
)
_SIGNS_OF_A_SHELL_ERROR = (" found", "o such file", "read-only variable")


def shell_error(command: str, output: str) -> str:
    """The shell's own complaint about this very command. What comes after it in a call may hide the failure."""
    if not any(sign in output for sign in _SIGNS_OF_A_SHELL_ERROR):
        return ""
    return next((found[0] for found in _SHELL_ERROR.finditer(output) if found[found.lastindex or 0] in command), "")


def read_complaint(output: str) -> tuple[Trouble, str]:
    """The line is redacted. A test's or a linter's findings are not kept at all."""
    if len(output) > _HEAD + _TAIL:
        # Cut between words, since half a secret is not recognised as one.
        head = output[:_HEAD].rpartition(" ")[0]
        output = head + "\n" + output[-_TAIL:].partition("\n")[2]
    return _complaint_in(output)


@lru_cache(maxsize=256)
def _complaint_in(output: str) -> tuple[Trouble, str]:
    lines = _lines(output)
    kinds = _kinds_in("\n".join(lines))
    if "failed test" in kinds:
        return Trouble.FINDINGS, ""
    for kind in kinds:
        if kind == Trouble.FINDINGS:
            return Trouble.FINDINGS, ""
        if line := _first_line_of(kind, lines):
            return Trouble.USAGE if kind == "usage text" else Trouble(kind), _kept(line)
    return Trouble.OTHER, _kept(lines[0]) if 0 < len(lines) <= _LINES_OF_A_MESSAGE else ""


def missing_program(complaint: str) -> str:
    found = re.search(_PHRASES[Trouble.NO_PROGRAM], complaint, re.IGNORECASE)
    return found[found.lastindex or 0] if found else ""


def names(complaint: str, word: str) -> bool:
    """Whether the complaint is about this word. A flag may be named without its dashes, and a synopsis names all."""
    bare = word.lstrip("-") if word.startswith("--") or " -- " in complaint else word
    if word.startswith("--"):
        bare, complaint = bare.lower(), complaint.lower()
    if not bare or bare not in complaint or complaint.lower().startswith("usage:"):
        return False
    return bool(re.search(rf"(?<![\w/]){re.escape(bare)}(?![\w-])", complaint))


def _first_line_of(kind: str, lines: list[str]) -> str:
    """A warning yields to an error. `x.go:3:1: unknown field` is a finding, whatever its words."""
    lines = sorted(lines, key=lambda line: line.startswith(("warn", "WARN", "Warn", "hint")))
    batches = (lines[start : start + _BATCH] for start in range(0, len(lines), _BATCH))
    for line in (line for batch in batches if kind in _kinds_in("\n".join(batch)) for line in batch):
        if kind in (own := _kinds_in(line)) and not (kind == Trouble.USAGE and Trouble.FINDINGS in own):
            return line
    return ""


@lru_cache(maxsize=16)
def _kinds_in(text: str) -> list[str]:
    """The most telling first."""
    return [_KINDS[number] for number in sorted(_automaton().Match(text.encode(errors="replace")) or ())]


@cache
def _automaton() -> re2.Set:
    """One pass for all the phrases: `re` takes milliseconds over a long output, and there can be thousands."""
    automaton = re2.Set.SearchSet()
    for phrases in _PHRASES.values():
        automaton.Add("(?im)" + phrases)
    automaton.Compile()
    return automaton


def _kept(line: str) -> str:
    return redact_mined(line).strip()[:MAX_COMPLAINT]


def _lines(output: str) -> list[str]:
    output = re.sub(r"\x1b\[[\d;]*[A-Za-z]|^(?:Error: )?Exit code \d+", "", output)
    lines = (_message_in(line) if '"message"' in line else line for line in output.splitlines())
    return list(dict.fromkeys(line for line in lines if line.strip()))


def _message_in(json_line: str) -> str:
    found = re.search(r'"message": ?"((?:[^"\\]|\\.)+)', json_line)
    return found[1] if found else json_line
