"""Turns hookify rule files into rows of the curated index. The files themselves are left as they are."""

import os
from pathlib import Path
from typing import NamedTuple

from recall.engine.regex_syntax import required_literals
from recall.engine.regexes import Regex
from recall.engine.shell.programs import Programs
from recall.engine.wording import MAX_RULE_LENGTH
from recall.model.rule import Rule
from recall.model.tools import INTENT_TOOLS, READING_TOOLS
from recall.problems import Problem, RecallError
from recall.project.config import load_config
from recall.project.config_editing import add_to_list
from recall.project.files import read_text, shown_path
from recall.project.layout import Project
from recall.rules.editing import programs_of
from recall.sources.gate import usable_rule
from recall.sources.hookify.rule_files import MAX_BYTES, convert, rule_files
from recall.sources.rules import PlacedRule
from recall.sources.tsv import reader
from recall.sources.tsv.writer import append_rules, curated_index, home_to_write


class HookifyImport(NamedTuple):
    file: str
    """The index that the rows went to."""
    added: list[Rule]
    already_there: list[Rule]
    skipped: list[Problem]
    """The files that were not carried over, and why."""
    caveats: list[Problem]
    """How an added rule differs from its original, or what it needs before it can fire."""

    def as_json(self) -> dict[str, object]:
        rules = {name: [rule.cells() for rule in getattr(self, name)] for name in ("added", "already_there")}
        listed = {"skipped": self.skipped, "caveats": self.caveats}
        notes = {name: [{"file": file, "reason": why} for file, _, why in found] for name, found in listed.items()}
        return {"file": self.file, **rules, **notes}


def import_hookify(
    project: Project, path: str | os.PathLike[str], *, user: bool = False, dry_run: bool = False
) -> HookifyImport:
    """A rule that was imported before is left alone, as it may have been tuned since."""
    if not (files := rule_files(os.path.abspath(path))):
        raise RecallError(f"{path} holds no hookify rule; give a .claude/hookify.NAME.local.md or its folder")
    home, programs = home_to_write(project, user), programs_of(project)
    rows = (found for file in home.rule_files() for found in reader.read_file(file, home, project))
    by_source = {found.rule.source: found.rule for found in rows if isinstance(found, PlacedRule)}
    result = HookifyImport(shown_path(curated_index(home), project.root), [], [], [], [])
    for file in files:
        _import_file(file, project, programs, by_source, result)
    tools = _unwired_tools(result, project)
    if result.added and not dry_run:
        append_rules(home, result.added)
        for tool in tools:
            add_to_list(home, "tools", tool)
    return result


def _import_file(
    file: Path, project: Project, programs: Programs, by_source: dict[str, Rule], result: HookifyImport
) -> None:
    shown = shown_path(str(file), project.root)
    is_inside = shown != str(file)
    try:
        text = read_text(str(file), MAX_BYTES, project.root if is_inside else "").text
        cells, caveats = convert(text, file.name)
        # The index is committed, so it gets no path from outside the project.
        rule = usable_rule({**cells, "source": shown if is_inside else file.name}, programs)
    except RecallError as error:
        result.skipped.append(Problem(shown, 0, str(error)))
        return
    if earlier := by_source.get(rule.source):
        result.already_there.append(earlier)
        advice = f"{earlier.id} now differs from this file; to import it anew, first `recall remove {earlier.id}`"
        caveats = [] if earlier.is_duplicate_of(rule) else [advice]
    else:
        result.added.append(by_source.setdefault(rule.source, rule))
        if len(rule.rule) > MAX_RULE_LENGTH:
            caveats.append(f"only the first {MAX_RULE_LENGTH} characters of its message are shown; shorten the row")
    result.caveats.extend(Problem(shown, 0, caveat) for caveat in caveats)


def _unwired_tools(result: HookifyImport, project: Project) -> list[str]:
    """The tools that the new rules name and no hook runs for, such as Grep. Each such rule gets a caveat."""
    wired, unwired = (*INTENT_TOOLS, *READING_TOOLS, *load_config(project)[0].tools), []
    for rule in (rule for rule in result.added if "tool" in rule.triggers):
        named = filter(Regex(rule.pattern).finds, required_literals(rule.pattern))
        if tools := [tool for tool in named if tool[:1].isupper() and tool not in wired]:
            advice = f"no hook runs for {' or '.join(tools)} until you run `recall init`, which reads the new `tools`"
            result.caveats.append(Problem(rule.source, 0, advice))
            unwired += tools
    return unwired
