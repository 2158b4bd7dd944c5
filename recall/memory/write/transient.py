"""Tells a note about this moment from one that will still be true next week.

To ignore a durable note is the worse error, so a note is temporary only if it is short, gives no rule or reason, and
every clause of it is plainly about the moment.
"""

import re

LONGEST_TEMPORARY = 240
NOW = r"(?:right now|just now|now|currently|at the moment|atm|for the moment|again|so far|today|finally)"
WHO = r"(?:(?:i|we|(?:the )?(?:user|agent))(?: am| are| is|'m|'re)? )"
# What takes minutes, and then what may also be a habit or a project.
BRIEFLY_BUSY = (
    r"(?:editing|looking (?:at|into)|debugging|investigating|fixing|checking|waiting (?:for|on)"
    r"|(?:re-?)?running (?:the )?(?:tests?|build|linter|suite|migrations?))\b"
)
BUSY = rf"(?:{BRIEFLY_BUSY}|(?:working on|reading|refactoring|reviewing|trying|writing|updating|on branch)\b)"
# With a verb of its own it is a statement: "now checking certificates is mandatory".
OBJECT = r"(?:(?! (?:is|are|was|were|has|will) ).)*"
STEP = r"(?:check|look|see|try|run|read|open|fix|update|edit)\b"
CHECKS = r"(?:(?:all|the|\d+|unit|integration|e2e) )*(?:tests?|test suite|build|ci|lint|checks|it|everything)"
OUTCOME = r"(?:pass(?:es|ing|ed)?|fail(?:s|ing|ed)?|green|red|work(?:s|ing)|running|broken|fixed|succeeded|done)"
DRAFT = (
    r"^(?:[\[(](?:draft|wip|temp|tmp)[\])](?! (?:in|is|marks|means|prefix\w*|tags?|labels?|titles?)\b)"
    r"|(?:(?:rough )?draft|wip|scratch note|temp(?:orary)? note)"
    r"(?::|, (?:please|do not|don't|ignore|will)\b| [-–—] |$))"
    # After a word such as "with", the mark is what the note is about.
    r"|^(?!.*\b(?:with|as|by|is|are|in|to|and|or|add|use|says?) \W\w+\W$)"
    r"(?!.*\b(?:prefix|suffix|tag|label|mark|title)\w*\b).*[\[(](?:draft|wip)[\])]$"
    r"|^this is (?:just |only )?a (?:rough )?(?:draft|temporary note)(?:$|[.,:;])"
    r"|^(?:todo(?: later)?|tbd|placeholder|lorem ipsum.*)$"
)
DURABLE = (
    r"\b(?:always|never|must|should|because|since|unless|whenever|when|if|only|instead|prefers?|requires?|needs?"
    r"|decided|don't|do not|avoid|means|causes?|caused|due to|so that|every|breaks|takes)\b"
)
MOMENTS = {
    "it says what is being done right now": (
        rf"{WHO}?(?:currently|right now|now|still|just) {WHO}?{BUSY}{OBJECT}"
        rf"|(?:i am|i'm) {BRIEFLY_BUSY}{OBJECT}"
        rf"|{WHO}?{BUSY}{OBJECT} (?:now|at the moment|atm)"
        rf"|(?:working on|looking at|editing|opened) \S+[./]\w+|{WHO}?in the middle of \w+ing\b{OBJECT}"
    ),
    "it reports a passing state": (
        rf"(?:{NOW} )?{CHECKS} (?:(?:is|are|all|still|{NOW}) )*{OUTCOME}"
        rf"(?: (?:{NOW}|locally|after (?:the|my|that|this) (?:fix|changes?)))*"
    ),
    "it narrates a step of this session": (
        rf"(?:let me|{WHO}?(?:about|going) to|(?:next|now) i(?:'ll| will)|i(?:'ll| will) now) {STEP}{OBJECT}"
        rf"|{WHO}?just (?:ran(?! into)|opened|edited|saved|looked at|restarted|finished \w+ing) {OBJECT}"
    ),
    "it holds no fact": r"ok(?:ay)?|done|thanks|thank you|got it|looks good|lgtm|brb|(?:work )?in progress",
}


def why_temporary(text: str) -> str:
    """Why the note will not last, or "" if it may."""
    plain = " ".join(text.lower().replace("’", "'").split()).rstrip(".!…")
    if re.search(DRAFT, plain):
        return "it is marked as a draft"
    if len(plain) > LONGEST_TEMPORARY or re.search(DURABLE, plain):
        return ""
    reasons = [_moment(clause) for clause in re.split(r"[.!;,:] | [-–—] ", plain)]
    return reasons[0] if all(reasons) else ""


def _moment(clause: str) -> str:
    return next((reason for reason, pattern in MOMENTS.items() if re.fullmatch(pattern, clause)), "")
