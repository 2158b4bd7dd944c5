"""The triggers that a lesson's own text suggests, before anything is known of how common they are."""

import re
from collections.abc import Iterator
from dataclasses import replace
from keyword import iskeyword
from typing import NamedTuple

from recall.model.trigger import Trigger
from recall.sources.derive import code, commands, places
from recall.sources.markdown.file_names import is_a_place
from recall.sources.markdown.mentions import SLOT, Mention, Role
from recall.sources.markdown.vocabulary import pattern
from recall.text.words import count_whole


class Candidate(NamedTuple):
    role: Role
    """RIGHT marks a last resort."""
    choices: list[Trigger]
    """The first that is rare is taken, or else the first that is rare enough for its role."""


_ONLY_AT_TIMES = re.compile(rf"{SLOT}(?: \w+){{0,2}} (?:{pattern('text', 'condition').pattern})")
# A script such as `build:docs`, or a trailer of a commit message, is met in commands.
_RUN_OR_WRITTEN = re.compile(r"[a-z][\w-]*(?::[a-z][\w-]*)+|[A-Z][a-z]+(?:-[A-Za-z]+)*-[Bb]y\b.*")
_ABOUT_A_MESSAGE = re.compile(
    r"\b(commit messages?|in commits|trailers?|(pr|pull request) (title|description|bod)\w*)\b"
)


def _wrong_ways_in(mentions: list[Mention]) -> list[Candidate]:
    """Only what is banned outright. Of a ban with a condition that no trigger sees, most matches would be false."""
    right_ways = [mention for mention in mentions if mention.role is Role.RIGHT]
    allowed = [mention for mention in mentions if mention.role is not Role.WRONG]
    found = []
    for mention in (mention for mention in mentions if mention.role is Role.WRONG):
        if _scenes_of(mention, allowed):
            continue
        needs_an_exception = _ONLY_AT_TIMES.search(mention.clause) and not pattern("text", "consent").search(
            mention.clause
        )
        for candidate in _candidates(mention, mentions, right_ways):
            role, choices = _unless_put_right(candidate, mention, right_ways)
            choices = [each for each in choices if each.unless or not (needs_an_exception or _is_in(each, allowed))]
            if role is Role.WRONG and choices:
                found.append(Candidate(role, choices))
    return found


def candidates_from(mentions: list[Mention], *, only_wrong_ways: bool = False) -> list[Candidate]:
    """A lesson's wrong ways, and then its subjects."""
    if only_wrong_ways:
        return _wrong_ways_in(mentions)
    right_ways = [mention for mention in mentions if mention.role is Role.RIGHT]
    first_roles = {mention.code: mention.role for mention in reversed(mentions)}
    found: list[Candidate] = []
    culprit = next((mention for mention in mentions if mention.role <= Role.LEAD and _is_a_command(mention)), None)
    for mention in mentions:
        is_a_scene = is_a_place(mention.code) and pattern("before", "wrong").search(mention.clause)
        if mention.role is Role.WRONG or not (is_a_scene or Role.RIGHT in (mention.role, first_roles[mention.code])):
            suggested = _candidates(mention, mentions, right_ways)
            if mention.role is Role.WRONG and (scenes := _scenes_of(mention, mentions)):
                suggested = (_limited_to(scenes, candidate) for candidate in suggested)
            if culprit and _may_be_the_remedy(mention, culprit):
                suggested = (candidate._replace(role=Role.RIGHT) for candidate in suggested)
            found += (_unless_put_right(candidate, mention, right_ways) for candidate in suggested)
    found += (Candidate(Role.RIGHT, [trigger]) for mention in right_ways for trigger in _omissions(mention))
    return sorted((candidate for candidate in found if candidate.choices), key=lambda candidate: candidate.role)


def _scenes_of(ban: Mention, mentions: list[Mention]) -> list[str]:
    """The places to which it is limited, as in "code in `web/` must never import `store`"."""
    beside = (other for other in mentions if other.clause and other.clause == ban.clause)
    return [other.code for other in beside if other.role not in (Role.WRONG, Role.RIGHT) and is_a_place(other.code)]


def _limited_to(scenes: list[str], candidate: Candidate) -> Candidate:
    paths = ",".join(place.pattern for place in map(places.place_trigger, scenes) if place.on == "path")
    choices = [replace(each, paths=paths) if each.on == "content" else each for each in candidate.choices]
    return candidate._replace(choices=choices)


def _is_in(trigger: Trigger, allowed: list[Mention]) -> bool:
    text = trigger.pattern.lower()
    return trigger.on != "command" and any(count_whole(text, other.code.lower()) for other in allowed)


def _may_be_the_remedy(mention: Mention, culprit: Mention) -> bool:
    """Once a lesson has named its command, one in another sentence is mostly what to run instead, in any language."""
    may_advise = bool(mention.clause and culprit.clause) and not mention.is_blamed
    return may_advise and mention.role >= Role.SUBJECT and mention.clause != culprit.clause and _is_a_command(mention)


def _unless_put_right(candidate: Candidate, mention: Mention, right_ways: list[Mention]) -> Candidate:
    """As in "never run `a` without `--flag`": a flag or an argument that the lesson asks for is an exception."""
    wanted: dict[str, str] = {}
    for right in (right for right in right_ways if right.clause):
        is_lacking = right.clause == mention.clause and "without" in right.clause
        for on, shape in (("command", r"--?[A-Za-z][\w-]*"), ("content", r"\w{4,}" if is_lacking else r"\w{4,}(?==)")):
            if (name := re.match(shape, right.code)) and not count_whole(name[0].lower(), mention.code.lower()):
                wanted.setdefault(on, name[0])
    choices = [replace(each, unless=each.unless or wanted.get(each.on, "")) for each in candidate.choices]
    return candidate._replace(choices=choices)


def _candidates(mention: Mention, everything: list[Mention], right_ways: list[Mention]) -> Iterator[Candidate]:
    text, role = mention.code, mention.role
    if message := _error_message(mention):
        yield Candidate(Role.SUBJECT, [Trigger(message, "error")])
    elif _is_a_command(mention):
        yield from _for_commands(mention, right_ways)
    elif mention.language:
        yield from _for_code(mention, right_ways)
    elif re.fullmatch(r"--?[A-Za-z][\w-]*([= ]\S+)?", text):
        yield from _for_flag(mention, everything, right_ways)
    elif re.fullmatch(r"mcp__[\w*-]+", text):
        yield Candidate(role, [Trigger(text, "tool")])
    elif re.fullmatch(r"[A-Z][A-Z0-9_]{3,}=\w+|[12&]> ?[a-z$]+", text):
        yield Candidate(role, [Trigger(text, "any")])
    elif _RUN_OR_WRITTEN.fullmatch(text):
        yield Candidate(role, [Trigger(text.partition(" ")[0], "any")])
    elif role is Role.WRONG and _ABOUT_A_MESSAGE.search(mention.clause) and not is_a_place(text):
        yield Candidate(role, [Trigger(text, "any")])
    elif is_a_place(text):
        yield Candidate(role, [places.place_trigger(text)])
        if text.endswith(".sh") and "*" not in text:
            yield Candidate(role, [Trigger(text.rpartition("/")[2], "any")])
    else:
        if words := commands.of_an_unknown_program(text):
            yield Candidate(role, [Trigger(words, "command")])
        yield from _for_code(mention, right_ways)


def _is_a_command(mention: Mention) -> bool:
    is_other_code = mention.language not in ("", "text", *commands.SHELLS)
    return not is_other_code and commands.looks_like_a_command(mention.code)


def _for_commands(mention: Mention, right_ways: list[Mention]) -> Iterator[Candidate]:
    better = [found for right in right_ways if _is_a_command(right) for found in commands.commands_in(right.code)]
    found = commands.commands_in(mention.code)
    # In `a && b` or `a | b`, either part alone may be fine.
    role = max(mention.role, Role.SUBJECT) if len(found) > 1 else mention.role
    for command in found:
        if trigger := commands.reduced(command, better):
            yield Candidate(role, [trigger])
        for setting in command.assignments if mention.role is Role.WRONG else ():
            if re.search(r"=\w+$", setting) and not any(setting in right.code for right in right_ways):
                yield Candidate(Role.SUBJECT, [Trigger(setting, "any")])
    is_only_words = mention.code.replace(" ", "").isalpha() and not commands.is_program(mention.code.split()[0])
    if is_only_words and not mention.language:
        yield from _for_code(mention, right_ways)  # Such as `defer close`, which is no command after all.


def _for_flag(mention: Mention, everything: list[Mention], right_ways: list[Mention]) -> Iterator[Candidate]:
    flag = re.split(r"[= ]", mention.code)[0]
    named = (other for other in everything if other.clause == mention.clause and _is_a_command(other))
    if command := next((other for other in named if flag not in other.code), None):
        yield from _for_commands(mention._replace(code=f"{command.code} {flag}"), right_ways)
    elif flag.startswith("--"):
        yield Candidate(mention.role, [Trigger(f"* {flag}", "command")])


def _for_code(mention: Mention, right_ways: list[Mention]) -> Iterator[Candidate]:
    for patterns in _patterns(mention):
        is_a_name = re.fullmatch(r"[\w.]+(=\w+)?", patterns[0])
        if is_a_name or not (mention.language and mention.role is Role.ASIDE):
            choices = (_apart_from_the_right_way(choice, mention, right_ways) for choice in patterns)
            yield Candidate(_role_of(patterns[0], mention), list(filter(None, choices)))
    is_run = re.search(r"\b(run|runs|ran|running|command|cli)\b", mention.clause)
    if is_run and re.fullmatch(r"[a-z][a-z0-9_-]{2,}", mention.code):
        yield Candidate(mention.role, [Trigger(mention.code, "command")])


def _patterns(mention: Mention) -> list[code.Choices]:
    """A wrong way of one word may be a type or a module."""
    text, is_banned = mention.code, mention.role is Role.WRONG and not mention.language
    groups = list(code.patterns_for(text, is_whole_line=bool(mention.language), with_names=not is_banned))
    if mention.role is not Role.WRONG or not re.fullmatch(r"[a-z]{2,20}", text) or iskeyword(text):
        return groups
    if text == "any":
        return [[": any"], ["as any"]]
    if "import" in mention.clause:
        return groups + [[form] for form in code.import_forms(text)]
    return [[text, f"import {text}"]] if len(text) > 4 else groups


def _role_of(text: str, mention: Mention) -> Role:
    is_a_word = text.isalnum() and not code.is_compound(text)
    if mention.role is not Role.WRONG:
        return Role.RIGHT if is_a_word else mention.role
    if mention.language:  # Most of a wrong example is not what is wrong with it.
        return Role.RIGHT if is_a_word else Role.SUBJECT
    return Role.WRONG


def _apart_from_the_right_way(text: str, mention: Mention, right_ways: list[Mention]) -> Trigger | None:
    """A trigger that the lesson's own right way does not set off, if there is one."""
    others = [right.code for right in right_ways if right.code != mention.code or right.language]
    exceptions = []
    for right in (right for right in others if count_whole(text.lower(), right.lower())):
        added = [word for word in re.findall(r"[A-Za-z_]\w{3,}", right) if word.lower() not in mention.code.lower()]
        exceptions += added[:1]
        if not added and (mention.language or right.rstrip("()") != mention.code.rstrip("()")):
            return None
    if exceptions and mention.role is Role.ASIDE:
        return None
    return Trigger(text, "content", "|".join(list(dict.fromkeys(exceptions))[:3]))


def _omissions(right_way: Mention) -> Iterator[Trigger]:
    """Where a lesson gives only the right way, the wrong way is the same call without its flag or argument."""
    if right_way.language:
        return
    if _is_a_command(right_way):
        yield from filter(None, map(commands.without_flags, commands.commands_in(right_way.code)[:1]))
    elif statement := re.match(r"([A-Z]{3,} [A-Z]{3,}) ([A-Z]{4,}|IF)\b", right_way.code):
        yield Trigger(statement[1], "content", statement[0])
    elif named := re.fullmatch(r"([\w.]+\()[^()]*?(\w{4,})[=:][^()]*\)", right_way.code):
        yield from (Trigger(choices[0], "content", named[2]) for choices in code.patterns_for(named[1]))


def _error_message(mention: Mention) -> str:
    """The longest stretch of a quoted message that holds no path, number or ellipsis."""
    text = mention.code
    if re.fullmatch(r"ERR_[A-Z_]{6,}", text):
        return text
    is_prose = len(re.findall(r"(?<![\w.(=-])[A-Za-z']{2,}(?![\w.(=])", text)) >= 3 and not re.search(r"[={};]", text)
    if mention.language or not is_prose or not pattern("text", "failure").search(text.lower()):
        return ""
    if commands.is_program(text.split()[0]):
        return ""
    stretch = max(re.split(r"\.\.\.|…|\S*[/\\\d<]\S*", text), key=len).strip(" :.,\"'")
    return stretch[:100] or text
