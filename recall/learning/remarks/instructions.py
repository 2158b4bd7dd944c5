"""Tells words that are meant to last from conversation. It reads English, and would rather miss than guess."""

import re
from collections.abc import Iterator
from itertools import pairwise

LONGEST_MESSAGE = 2000
LONGEST_REMARK = 400
_LONGEST_EXPLANATION = 100
_MOST_INSTRUCTIONS = 5
_OPENERS = (
    r"(?:(?:no|nope|ok|okay|yes|and|but|also|so|oh|btw|hey|please|pls|just|again|note|important|claude|thanks)\W+)*"
    r"(?:in (?:this|our) (?:repo|repository|project|codebase),? )?(?:please )?"
)
_HENCEFORTH = r"(?:from now on|from here on|going forward|moving forward|in (?:the )?future|henceforth|next time)"
_HERE = r"(?:in|for) (?:this|our) (?:repo|repository|project|codebase)"
_ORDERS = (
    r"(?:use|run|call|pass|add|write|put|keep|make|check|ask|prefer|avoid|commit|push|create|include|follow|answer|reply"
    r"|respond|update|format|name|start|stop|test|always|never|only|don't|do not)"
)
# "never mind", "never seen it" and "always fails" give no order.
_NO_ORDER = (
    r"(?:mind|a|an|the|in|on|at|to|so|too|this|that|been|had|got|heard|seen|saw|thought|knew|said|did|done|was|were"
    r"|gonna|going|good|nice|happy|true|false|null|\w+[^e\W]ed(?<!embed)|\w\w\w+ing|\w+[^su\W]s(?<!alias))\b"
)
_ALWAYS_OR_NEVER = rf"(?:always|never)(?:,? ever,?)? (?!{_NO_ORDER})[a-z`]"
_STANDING = re.compile(
    rf"^{_OPENERS}(?:(?:we|(?:you|we) (?:should|must)|i want you to|make sure (?:to|you)) )?{_ALWAYS_OR_NEVER}"
    rf"|^{_OPENERS}(?:(?:don't|do not) ever|i (?:never|always|don't ever) want you to) \w"
    rf"|^(?:please )?{_HERE},? (?:we use|use|only|don't|do not|we don't) \w"
    rf"|^{_OPENERS}{_HENCEFORTH},? (?:please |(?:you|we) (?:should |must |will )?|let's |i want you to )?{_ORDERS}\b"
    rf"|^{_OPENERS}from now on,? (?!i\b)\w"
    rf"|^{_OPENERS}{_ORDERS}\b.*(?:\b{_HENCEFORTH}|\bever(?: again)?)\W*$"
    rf"|^{_OPENERS}(?:don't|do not|only use|we use)\b.*\b{_HERE}\b"
    rf"|^{_OPENERS}remember(?: this)?(?:[:,]| that| to| not to| we| you (?:must|should)| always| never"
    r"|(?= (?:the |our )?\S+(?: \S+)? (?:is|are|uses?|needs?|must) )) "
    r"(?!.*\b(?:earlier|yesterday|last)\b)"
    rf"|^[^,;]{{3,80}}(?:[,;:]| [-—–]) (?:so |and )?(?:please )?{_ALWAYS_OR_NEVER}",
    re.IGNORECASE,
)
_FOR_THE_MOMENT = re.compile(
    r"\b(?:for now|right now|just now|this time|today|tonight|yet|for the moment|just this once|maybe|not sure|wait"
    r"|hang on|hold on|(?:this|that) (?:pr|branch|task|ticket|session|change|one)|when you're done|never ?mind)\b",
    re.IGNORECASE,
)
_DIRECTIVE = re.compile(
    r"\b(?:don't|do not|dont|never|always|avoid|stop \w+ing|instead|rather than|must(?:n't)?|shouldn't|should not"
    r"|not allowed|forbidden|off.limits|prefer|generated|(?:go(?:es)?|only|done) (?:through|via))\b"
    r"|(?:^|[.,;:!—–-] *|\b(?:we|please|only|just) )use \S",
    re.IGNORECASE,
)
_EXPLANATION = re.compile(r"^(?:use|it|they|because|otherwise)\b|\binstead\b", re.IGNORECASE)
_POLITE_ORDER = re.compile(r"(?:can|could|would) you (?:please )?(?:use|not|stop)\b", re.IGNORECASE)
_NOT_AN_ORDER = re.compile(r"\b(?:i|we) (?:don't|do not) (?:think|know|see|understand|need)|don't worry", re.IGNORECASE)
_NOT_THEIR_OWN = re.compile(
    r"```.*?(?:```|\Z)|<([a-z][\w-]*)[^<>\n]*>.*?</\1>|^(?:[>⏺⎿│|]|    |\t|#+ ).*?$|“[^”]{25,}”|\"[^\"]{25,}\""
    r"|(?:RECALL — |\b(?:says|said|reads|wrote|output|following|below)\b[^\n:]{0,30}:).*",
    re.DOTALL | re.MULTILINE,
)


def standing_instructions(message: str) -> list[str]:
    """A long message is a paste or a brief for one task, whose "never" ends with that task."""
    sentences = list(_sentences(message)) if len(message) <= LONGEST_MESSAGE else []
    pairs = [pair for pair in pairwise([*sentences, ""]) if _is_standing(pair[0])]
    found = [_without_openers(f"{order} {after}" if _explains(after) else order) for order, after in pairs]
    return found if len(found) <= _MOST_INSTRUCTIONS else []


def _explains(sentence: str) -> bool:
    """Whether it gives the reason for the order before it, or what to do instead."""
    is_plain = "?" not in sentence and len(sentence) <= _LONGEST_EXPLANATION and not _is_standing(sentence)
    return is_plain and bool(_EXPLANATION.search(sentence))


def _is_standing(sentence: str) -> bool:
    fits = len(sentence) <= LONGEST_REMARK and len(sentence.split()) >= 3 and "?" not in _without_code(sentence)
    return fits and bool(_STANDING.search(sentence)) and not _FOR_THE_MOMENT.search(sentence)


def reason_for_rejecting(message: str) -> str:
    """The words, if they say how to work rather than ask, wonder or steer this one step."""
    words = " ".join(_sentences(message[:LONGEST_MESSAGE]))
    is_question = "?" in _without_code(words) and not _POLITE_ORDER.match(words)
    is_passing = is_question or _FOR_THE_MOMENT.search(words) or _NOT_AN_ORDER.search(words)
    is_lasting = len(words) <= LONGEST_REMARK and _DIRECTIVE.search(words) and not is_passing
    return _without_openers(words) if is_lasting else ""


def _sentences(message: str) -> Iterator[str]:
    for line in _NOT_THEIR_OWN.sub("\n", message.replace("’", "'")).splitlines():
        line = " ".join(re.sub(r"^\s*(?:[-*•]|\d+[.)]) |\*\*(?=\w)|(?<=[\w:.])\*\*", "", line).split())
        # A full stop inside backticks, as in `git add .`, ends nothing.
        yield from filter(None, re.split(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! \.) (?=(?:[^`]*`[^`]*`)*[^`]*$)", line))


def _without_openers(words: str) -> str:
    return re.sub(
        r"^(?:(?:no|nope|ok|okay|and|but|also|so|oh|btw|thanks)(?:[,.!:]| [-—–])+ )+", "", words, flags=re.IGNORECASE
    )


def _without_code(text: str) -> str:
    return re.sub(r"`[^`]*`|\w\?\w", "", text)
