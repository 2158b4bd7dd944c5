"""The clauses that ask how things stand at the place of a match."""

import json

from recall.engine.conditions.clause import Clause, ClauseAnswer, ClauseKind
from recall.engine.conditions.context import MatchContext
from recall.engine.globs import name_matches, path_matches
from recall.engine.history import History
from recall.project.paths import relative_path
from recall.text.json_data import strings_in
from recall.text.words import fold


class New(ClauseKind):
    word, takes_nothing = "new", True
    never_true_on = frozenset(("command", "read", "prompt", "error", "stop"))

    def answer(self, clause: Clause, context: MatchContext, history: History) -> ClauseAnswer:
        if (is_new := context.is_new()) is None:
            return ClauseAnswer(None, "no file is known to be written")
        return ClauseAnswer(
            is_new, f"{context.part.file or 'the file'} {'does not exist yet' if is_new else 'exists already'}"
        )


class Branch(ClauseKind):
    word, takes, takes_one_word, triggers = "branch", "a branch", True, ("tool",)

    def answer(self, clause: Clause, context: MatchContext, history: History) -> ClauseAnswer:
        if not (branch := context.branch()):
            return ClauseAnswer(None, "the branch is unknown")
        return ClauseAnswer(any(name_matches(glob, branch) for glob in clause.choices), f"the branch is {branch}")


class Cwd(ClauseKind):
    word, takes, triggers = "cwd", "a folder", ("path",)

    def answer(self, clause: Clause, context: MatchContext, history: History) -> ClauseAnswer:
        if not context.folder:
            return ClauseAnswer(None, "the folder is unknown")
        if not (inside := relative_path(context.project, f"{context.folder}/file", context.event.cwd)):
            return ClauseAnswer(False, "it runs outside the project")
        folder = inside.rpartition("/")[0]
        is_so = any(self._covers(glob, folder) for glob in clause.choices)
        return ClauseAnswer(is_so, f"it runs in {folder}" if folder else "it runs at the top of the project")

    def _covers(self, glob: str, folder: str) -> bool:
        if glob.endswith("/**"):
            glob = "/" + glob.removesuffix("/**")
        return glob.strip("/") in ("", ".") or bool(folder and path_matches(glob.rstrip("/"), folder))


class Subagent(ClauseKind):
    word, takes_one_word, triggers = "subagent", True, ("tool",)
    never_true_on = frozenset(("prompt",))

    def answer(self, clause: Clause, context: MatchContext, history: History) -> ClauseAnswer:
        event = context.event
        if not event.knows_agent or (clause.choices and event.agent_id and not event.agent_type):
            return ClauseAnswer(None, "the host does not say which agent is acting")
        if not event.agent_id:
            return ClauseAnswer(False, "the main agent is acting")
        is_so = not clause.choices or any(name_matches(fold(glob), fold(event.agent_type)) for glob in clause.choices)
        return ClauseAnswer(
            is_so, f"the subagent {event.agent_type} is acting" if event.agent_type else "a subagent is acting"
        )


class Arg(ClauseKind):
    word, takes, takes_free_text, takes_a_name = "arg", "an argument's name and a text", True, True
    never_true_on = frozenset(("prompt", "stop"))

    def answer(self, clause: Clause, context: MatchContext, history: History) -> ClauseAnswer:
        value: object = context.event.input
        for name in [clause.name] if clause.name in context.event.input else clause.name.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        texts = strings_in(value)
        if not (value is None or isinstance(value, str)):
            texts.append(json.dumps(value))  # Rules are written against its spaces after `:` and `,`.
        if found := [choice for choice in clause.choices if any(fold(choice) in fold(text) for text in texts)]:
            return ClauseAnswer(True, f"its {clause.name} holds “{found[0]}”")
        return ClauseAnswer(False, f"its {clause.name} does not hold “{' | '.join(clause.choices)}”")


STATES = {kind.word: kind for kind in (New(), Branch(), Cwd(), Subagent(), Arg())}
