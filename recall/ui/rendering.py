"""Templates, which escape whatever they are given, and the words and shapes that they share."""

import re
from datetime import datetime
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from recall import __version__
from recall.matching.match import CHECKS
from recall.measuring.outcomes import records
from recall.memory.card import MEMORY_TYPES, STATUSES, TIERS

# For each outcome: what it follows, its name, and whether it is good news. Silence is neither good nor bad.
OUTCOMES = {
    records.CHANGED: ("After a pause", "call changed", "good"),
    records.SENT_AGAIN: ("After a pause", "sent again", "bad"),
    records.NOT_SENT_AGAIN: ("After a pause", "not sent again", "plain"),
    records.REPEATED: ("After a note", "repeated", "bad"),
    records.NOT_REPEATED: ("After a note", "not seen again", "plain"),
    records.GONE: ("After an error", "error gone", "good"),
    records.PERSISTED: ("After an error", "error stayed", "bad"),
    records.NO_RETRY_SEEN: ("After an error", "no retry seen", "plain"),
    records.UNMEASURED: ("On a prompt or a read", "not measured", "plain"),
}


def _local_time(text: str) -> str:
    try:
        return datetime.fromisoformat(text).astimezone().strftime("%d %b %Y, %H:%M").lstrip("0")
    except (OSError, OverflowError, ValueError):
        return text


def _with_code(text: str) -> Markup:
    """Escaped, with what is between backticks set as code."""
    parts = enumerate(re.split(r"`([^`\n]+)`", text))
    return Markup("").join(Markup("<code>{}</code>").format(part) if number % 2 else part for number, part in parts)


def _address(path: str, **parameters: str) -> str:
    return f"{path}?{urlencode(parameters, errors='replace')}"


TEMPLATES = Environment(
    loader=PackageLoader("recall.ui"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
TEMPLATES.filters |= {"when": _local_time, "number": "{:,}".format, "coded": _with_code}
TEMPLATES.globals |= {"address": _address, "version": __version__, "OUTCOMES": OUTCOMES, "TRIGGERS": list(CHECKS)}
TEMPLATES.globals |= {"TIERS": TIERS, "STATUSES": STATUSES, "MEMORY_TYPES": MEMORY_TYPES}
