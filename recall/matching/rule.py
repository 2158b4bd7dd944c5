"""A rule: one trigger and the lesson that it shows. Its columns are declared here and nowhere else."""

NOTE, PAUSE = "note", "pause"
REGEX, STOP = "regex", "stop"
PER_SESSION, PER_TURN, PER_CALL = REARMS = ("session", "turn", "call")
POSSIBLY_RELATED = "possibly related"
PROJECT_HOME, USER_HOME = "project", "user"

COLUMN_HELP = {
    "pattern": "What to look for.",
    "kind": "A free label.",
    "source": "Where the lesson came from.",
    "rule": "The lesson.",
    "on": "Where to look: any, command, path, content, read, tool, keywords, prompt, error or stop; add regex for one.",
    "unless": "Text that cancels the match, with | between alternatives.",
    "paths": "Globs of the files that the rule is limited to.",
    "mode": "note tells the model; pause also stops the call once.",
    "id": "A name for the rule.",
    "only_if": "The circumstances, such as: not ran pytest since edited *.py",
    "rearm": "When the lesson comes again: session, turn or call.",
}
"""In the order of a TSV with no header. The command line, the index and the dashboard's form follow from it."""
COLUMNS = tuple(COLUMN_HELP)
FIELDS = (*COLUMNS, "lesson", "derived", "home")


def card_source(id: str) -> str:
    """The `source` of a memory's rules, which have the memory's id."""
    return f"memory {id}"


class Rule:
    """The cells of a TSV row, and what the build adds to them. A plain class, as `dataclasses` is slow to import."""

    __slots__ = FIELDS

    def __init__(
        self,
        pattern: str,
        kind: str,
        source: str,
        rule: str,
        on: str = "any",
        unless: str = "",
        paths: str = "",
        mode: str = NOTE,
        id: str = "",
        lesson: str = "",
        derived: bool = False,
        *,
        only_if: str = "",
        rearm: str = "",
        home: str = "",
    ) -> None:
        self.pattern, self.kind, self.source, self.rule, self.on = pattern, kind, source, rule, on
        self.unless, self.paths, self.mode, self.id, self.only_if, self.rearm = unless, paths, mode, id, only_if, rearm
        self.lesson = lesson
        """A hash shared by the rules that say the same thing. It is what dedup counts."""
        self.derived = bool(derived)
        """Whether nobody wrote it as a row."""
        self.home = home
        """PROJECT_HOME or USER_HOME. No cell can set it, so a project's rule cannot pose as the user's."""

    def __repr__(self) -> str:
        return f"Rule({self.cells()})"

    def cells(self) -> dict[str, str]:
        return {column: getattr(self, column) for column in COLUMNS}

    def is_twin_of(self, other: "Rule") -> bool:
        """Whether they differ in nothing but their ids."""
        return all(getattr(self, column) == getattr(other, column) for column in COLUMNS if column != "id")

    @property
    def triggers(self) -> list[str]:
        """Where to look: the words of `on`, less `regex`, which says how."""
        return [word for word in self.on.split(",") if word != REGEX] or ["any"]

    @property
    def is_regex(self) -> bool:
        return REGEX in self.on

    @property
    def exceptions(self) -> list[str]:
        """The alternatives of `unless`."""
        if not self.unless:
            return []
        alternatives = self.unless.replace("\\|", "\0").split("|")
        return [text.replace("\0", "|").strip() for text in alternatives if text.strip()]

    @property
    def rearms(self) -> str:
        """`rearm`, or its default."""
        return self.rearm or (PER_TURN if self.only_if or STOP in self.on else PER_SESSION)

    @property
    def needs_history(self) -> bool:
        return bool(self.only_if) or STOP in self.on or self.rearms != PER_SESSION
