"""Gathers the code that a lesson mentions, from its heading, its prose and its code blocks."""

import re
from collections.abc import Callable, Iterator

from recall.sources.markdown.entry import Entry, EntryPart
from recall.sources.markdown.file_names import is_a_place
from recall.sources.markdown.labels import Field, field_named, field_of, opens_in_bold, split_label
from recall.sources.markdown.mentions import SLOT, SPAN, Mention, Role, mentions_in
from recall.sources.markdown.titles import is_bare_id
from recall.sources.markdown.vocabulary import pattern

_MAX_MENTIONS = 80
_PROGRAM = "(?:git|gh|npm|npx|pnpm|yarn|bun|pip|uv|docker|cargo|kubectl|helm|terraform|prisma|alembic|supabase)"
# Without a flag, only these words tell a command from prose such as "git history".
_VERB = (
    "(?:add|amend|apply|checkout|clean|commit|delete|deploy|destroy|down|downgrade|fix|install|link|merge|migrate|"
    "prune|publish|pull|push|rebase|reset|restore|revert|stash|uninstall|update|upgrade)"
)
_FLAGS = r"(?: (?:--?[A-Za-z][\w-]*|\.(?= |$)))"
_SPAN_OR_UNMARKED_CODE = re.compile(
    rf"{SPAN.pattern}|"
    rf"(?<![\w`./:\[-])(?:{_PROGRAM}(?: (?!(?:and|or|to|then|will|can)\b)[a-z-]+)?? {_VERB}(?![\w-]){_FLAGS}*"
    rf"|(?:{_PROGRAM} [a-z-]+|rm|sed){_FLAGS}+"
    r"|[\w.]{0,60}[A-Za-z]\((?!e?s\))[^()\s`]{0,60}\)|--[a-z]+(?:-[a-z]+)+|[a-z]{2,}(?:[A-Z][a-z]+)+(?![\w.(])"
    r"|[a-z]+(?:_[a-z0-9]+)+(?:\.[a-z]{2,4})?(?![\w(])"
    r"|(?:npm|npx|yarn|pnpm|bun|pip|poetry)(?: install)?(?=[,;)!]|\.?$|\. | or | directly))",
    re.ASCII,
)
_EDIT = rf"(?:{pattern('text', 'edit').pattern})(?: (?:{pattern('text', 'any_file').pattern}))*"
_JOINT = "|".join([pattern("text", "any_file").pattern, pattern("before", "neutral", "preposition").pattern])
# Not a part of it, as in "`x.toml`'s version" or "`x.json` scripts".
_WHOLE = rf"(?!'s| (?!{_JOINT}|or\b|and\b|without\b|yourself)[a-z])"
_EDITS_A_FILE = re.compile(rf"{_EDIT} ?{SLOT}{_WHOLE}|{SLOT} (?:must|should) \w+ be {_EDIT}")
_LEAVE_IT_ALONE = re.compile(
    rf"(?:never|not|n't) (?:\w+ or )?(?:be |hand-|manually )?(?:{pattern('text', 'edit').pattern})"
    r"(?: (?:it|them|this|these|files?|directly|manually|by hand))*(?: without|[*_]*(?:[.,;)!]| [—–-]|$))"
)


def mentions_of(entry: Entry) -> list[Mention]:
    """The code spans, then what is shaped like code but has no backticks, which is less sure to be the subject."""
    marked = _mentions(entry, str)
    if marked and marked[0].role is Role.SUBJECT:
        marked[0] = marked[0]._replace(role=Role.LEAD)
    known = {mention.code for mention in marked}
    guessed = [mention for mention in _mentions(entry, _with_backticks) if mention.code not in known]
    return marked + [
        each._replace(role=Role.ASIDE) if each.role in (Role.TITLE, Role.SUBJECT) else each for each in guessed
    ]


def _mentions(entry: Entry, mark: Callable[[str], str]) -> list[Mention]:
    found = [] if is_bare_id(entry.heading) else _in_prose(EntryPart(mark(entry.heading), None), Role.TITLE)
    for number, part in enumerate(entry.parts):
        opens_with_a_title = not (number or entry.heading) and opens_in_bold(part.text)
        if found and _only_prescribes(part):  # The story has named the culprit already.
            part = part._replace(text=part.value, field=Field.FIX)
        if part.is_code:
            found += mentions_in_block(part)
        else:
            found += _in_prose(part._replace(text=mark(part.text)), opens_with_a_title=opens_with_a_title)
    return found[:_MAX_MENTIONS]


def _only_prescribes(part: EntryPart) -> bool:
    """A rule that warns, or that has more than one span, may name the wrong way too."""
    is_a_rule = part.field is Field.RULE and not part.is_code
    return is_a_rule and len(SPAN.findall(part.text)) == 1 and not pattern("text", "warning").search(part.text.lower())


def _with_backticks(text: str) -> str:
    return _SPAN_OR_UNMARKED_CODE.sub(lambda found: found[0] if found[1] else f"`{found[0]}`", text)


def _in_prose(part: EntryPart, subject: Role = Role.SUBJECT, *, opens_with_a_title: bool = False) -> list[Mention]:
    label, rest = split_label(part.text)
    if part.field is Field.META and field_named(label):
        return []
    if opens_with_a_title and "`" in label and not field_named(label):
        found = [*mentions_in(label, part.field, Role.TITLE), *mentions_in(rest, part.field)]
    else:
        found = list(mentions_in(part.text, part.field, subject))
    found = [each._replace(role=Role.ASIDE) if _is_only_the_scene(each) else each for each in found]
    is_about_one_file = [each for each in found if is_a_place(each.code) or each.role is Role.WRONG] == found[:1]
    if not found or (found[0].role is Role.RIGHT and part.field is not Field.FIX):
        return found
    if is_about_one_file and is_a_place(found[0].code) and _LEAVE_IT_ALONE.search(part.text.lower()):
        found[0] = found[0]._replace(role=Role.WRONG)  # As in "`x.lock` is generated; never edit it".
    return found


def _is_only_the_scene(mention: Mention) -> bool:
    """A file is the wrong way only where the ban is on editing it: not in "never raise the version in `x.toml`"."""
    return mention.role is Role.WRONG and is_a_place(mention.code) and not _EDITS_A_FILE.search(mention.clause)


_MAX_LINES = 60
_COMMENT = re.compile(
    r"(?:^|\s)(?:#|//+|--(?=\s+[^-\w]|\s+[A-Z])|/\*+|<!--|\{/\*)\s(.*)|^\s*(?:#|//)([^\w\[!].*|[A-Z]{3}.*)"
)
_MARK = re.compile(r"(?<!\S)[❌✗✘🚫✅✓✔]|^\s*(?:wrong|bad|correct|good)\s*:", re.I)
_BY_FIELD = {Field.WRONG: Role.WRONG, Field.FIX: Role.RIGHT, Field.RULE: Role.RIGHT, Field.PROBLEM: Role.ASIDE}


_COMMAND_IN_WORDS = re.compile(rf"\b(?:{_PROGRAM}|make)(?: run)? [a-z][\w:-]*")


def mentions_in_block(part: EntryPart) -> Iterator[Mention]:
    """A comment such as `# BAD` holds for the code below it, up to the next comment."""
    usual = role = _BY_FIELD.get(part.field or Field.CONTEXT)
    heading, has_code = "", False
    for line in part.text.replace("\\\n", " ").split("\n")[:_MAX_LINES]:
        code, comment = _without_comment(line[:400])
        verdict = _verdict(comment)
        if part.language == "diff":
            code = code[1:]
            own = {"-": Role.WRONG, "+": Role.RIGHT}.get(line[:1]) if line[:2] not in ("--", "++") else None
        else:
            own = role if verdict is None else verdict
            if own is Role.WRONG and _is_about_other_code(heading if verdict is None else comment, code):
                own = None
        if code.strip():
            has_code = True
            if own is not None:
                yield Mention(code.strip(), own, language=part.language or "text")
        elif verdict is not None:
            role, heading, has_code = verdict, comment, False
        elif comment and has_code and role is Role.WRONG:
            role, heading = usual, ""


def _is_about_other_code(comment: str, code: str) -> bool:
    """As when "never use `bun run dev`" stands above the commands to use."""
    named = [found[2].removesuffix("()") for found in SPAN.finditer(comment)] or _COMMAND_IN_WORDS.findall(comment)
    if named:
        return not any(name in code for name in named)
    return bool(re.match(r"\W*(?:never|don't|do not|avoid) (?:use|run|call) (?!th(?:is|ese)|it\b)", comment, re.I))


def _without_comment(line: str) -> tuple[str, str]:
    if comment := _COMMENT.search(line):
        return line[: comment.start()], comment[1] or comment[2] or ""
    if mark := _MARK.search(line):
        code = line[: mark.start()].strip() or line[mark.end() :].strip()
        return "" if code.endswith(":") or field_named(code) else code, mark[0]
    return line, ""


def _verdict(comment: str) -> Role | None:
    words = re.findall(r"[\w']+", comment)
    named = (field_of(comment), *(field_named(" ".join(words[:count])) for count in (2, 1)))
    field = next((field for field in named if field in (Field.WRONG, Field.FIX)), None)
    is_a_step = re.match(r"\s*(before|after|do|action|fix)\s+(?!this\b|not\b)[a-z]", comment, re.I)
    return None if field is None or is_a_step else _BY_FIELD[field]
