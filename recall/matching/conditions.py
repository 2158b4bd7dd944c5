"""The language of the `only_if` column. `session/circumstances.py` says whether a clause holds.

[not] EVENT [N times] [since EVENT | this turn]  and  [not] STATE  and  ...
"""

from recall.matching.rule import Rule
from recall.project.state import digest

# What each event is matched as.
TRIGGER_OF = {
    "ran": "command", "passed": "command", "failed": "command",
    "edited": "path", "created": "path", "read": "read", "used": "tool", "said": "prompt",
}  # fmt: skip
STATES = ("new", "branch", "cwd", "subagent", "arg")
MAX_TIMES = 1000
_WORDS = (*TRIGGER_OF, *STATES)
_NOUNS = {"command": "a command", "path": "a glob", "read": "a glob", "tool": "a tool or skill", "prompt": "some words"}
_STATE_NOUNS = {"branch": "a branch", "cwd": "a folder", "arg": "an argument's name and a text"}


class ConditionError(ValueError):
    """Its message names the word at fault, and what was expected there."""


class Clause:
    def __init__(self, word: str, choices: list[str], name: str = "") -> None:
        self.word, self.choices = word, choices
        self.name = name
        """Of the argument, for `arg`."""
        self.is_event = word in TRIGGER_OF
        self.text = ""
        self.is_negated = self.is_this_turn = False
        self.times = 1
        self.since: Clause | None = None
        self.watch = ""
        """What the history files the event under."""


_parsed: dict[str, list[Clause]] = {}


def parse_condition(cell: str) -> list[Clause]:
    if cell not in _parsed:
        _parsed[cell] = _Parser(cell).clauses() if cell else []
    return _parsed[cell]


def events_of(rule: Rule) -> list[Clause]:
    clauses = parse_condition(rule.only_if)
    return [event for clause in clauses for event in (clause, clause.since) if event and event.is_event]


def watch_rules(rules: list[Rule]) -> list[Rule]:
    """A rule for each thing that the history must notice. `kind` is the event, and `source` how many to keep."""
    events = {event.watch: event for rule in rules if rule.only_if for event in events_of(rule)}
    return [
        Rule(choice, event.word, str(event.times), "", on, id=watch)
        for watch, event in events.items()
        for choice in event.choices
        for on in _triggers_for(event.word, choice)
    ]


def _triggers_for(word: str, choice: str) -> list[str]:
    return ["command", "tool"] if word == "failed" and " " not in choice else [TRIGGER_OF[word]]


class _Parser:
    def __init__(self, cell: str) -> None:
        self._words = _split(cell.replace("“", '"').replace("”", '"'), " ")
        self._lowered = [*map(str.lower, self._words), "", ""]
        self._position = 0

    def clauses(self) -> list[Clause]:
        clauses = [self._clause()]
        while self._take("and"):
            clauses.append(self._clause())
        if self._peek():
            remedy = 'For "or", write two rows' if self._peek() == "or" else "Put an argument that holds it in quotes"
            raise self._error(f"`and` or the end. {remedy}")
        return clauses

    def _clause(self) -> Clause:
        start, is_negated = self._position, self._take("not")
        clause = self._subject(_WORDS)
        if clause.is_event:
            clause.times = self._times()
            if self._take("since"):
                clause.since = self._subject(tuple(TRIGGER_OF))
            elif self._take("this"):
                if not self._take("turn"):
                    raise self._error("`turn`. With no window, a clause looks at the whole session")
                clause.is_this_turn = True
        for event in filter(None, (clause, clause.since)):
            event.watch = digest(event.word, str(event.times), *event.choices)[:10]
        clause.is_negated, clause.text = is_negated, " ".join(self._words[start : self._position])
        return clause

    def _subject(self, allowed: tuple[str, ...]) -> Clause:
        word = self._peek()
        if word not in allowed:
            from recall.problems import did_you_mean

            kind = "an event or a state" if allowed is _WORDS else "an event"
            raise self._error(f"{kind}; {did_you_mean(word, list(allowed))}")
        self._position += 1
        name = self._name() if word == "arg" else ""
        choices = [] if word == "new" else self._choices(word)
        if not choices and word not in ("new", "subagent"):
            raise self._error(f"{_STATE_NOUNS.get(word) or _NOUNS[TRIGGER_OF[word]]} after `{word}`")
        return Clause(word, choices, name)

    def _name(self) -> str:
        name = self._words[self._position].replace('"', "") if self._peek() else ""
        self._position += bool(name)
        return name

    def _choices(self, word: str) -> list[str]:
        start = self._position
        while self._peek() and not self._is_keyword(is_free_text=word in ("said", "arg")):
            follows_a_bar = self._position == start or self._words[self._position - 1].endswith("|")
            if word in ("used", "branch", "subagent") and not (follows_a_bar or self._peek().startswith("|")):
                break
            self._position += 1
        written = " ".join(self._words[start : self._position])
        choices = [_unquoted(choice.strip(), word) for choice in _split(written, "|", keeps_empty=True)]
        if written and not all(choice.strip() for choice in choices):
            raise ConditionError(f"only_if has an empty choice in `{written[:60]}`; put a word on each side of the |")
        return choices if written else []

    def _is_keyword(self, is_free_text: bool) -> bool:
        word, following = self._peek(), self._peek(1)
        if word == "this":
            return following in ("turn", "session") or not is_free_text
        if word == "or":
            return following in ("not", *_WORDS)
        is_a_number = word.lstrip("-").replace(".", "").isdigit()
        is_a_count = (is_a_number and following in ("times", "time")) or (following == "times" and not is_free_text)
        return word in ("and", "since") or is_a_count

    def _times(self) -> int:
        if self._peek(1) not in ("times", "time"):
            return 1
        number = self._peek()
        if not (number.isascii() and number.isdigit() and len(number) < 9 and 1 <= int(number) <= MAX_TIMES):
            raise self._error(f"a whole number from 1 to {MAX_TIMES} before `times`")
        self._position += 2
        return int(number)

    def _peek(self, ahead: int = 0) -> str:
        return self._lowered[self._position + ahead]

    def _take(self, word: str) -> bool:
        if self._peek() != word:
            return False
        self._position += 1
        return True

    def _error(self, expected: str) -> ConditionError:
        if self._peek():
            return ConditionError(f"only_if has `{self._words[self._position][:40]}` where it needs {expected}")
        return ConditionError(f"only_if ends after `{''.join(self._words[-1:])[:40]}`, and needs {expected}")


def _split(text: str, separator: str, keeps_empty: bool = False) -> list[str]:
    """At each separator outside double quotes. As in `unless`, `\\|` is a plain bar."""
    parts: list[str] = []
    is_quoted = False
    for piece in text.split(separator):
        if is_quoted or (separator == "|" and parts and parts[-1].endswith("\\")):
            parts[-1] += separator + piece
        else:
            parts.append(piece)
        is_quoted ^= piece.count('"') % 2 == 1
    if is_quoted:
        raise ConditionError(f'only_if has `{parts[-1][:40]}` with no closing "; add one')
    return parts if keeps_empty else [part for part in parts if part]


def _unquoted(choice: str, word: str) -> str:
    """Inside a command, quotes are the shell's."""
    is_wholly_quoted = choice.count('"') == 2 and choice[0] == choice[-1] == '"'
    if is_wholly_quoted or TRIGGER_OF.get(word) != "command":
        choice = choice.replace('"', "")
    return choice.replace("\\|", "|")
