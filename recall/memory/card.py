"""A card: one memory, with everything that is known about it."""

import os
from base64 import b32encode
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime, timedelta
from typing import Any

from recall.matching.trigger import Trigger as Trigger

GLOBAL = ""
MEMORY_TYPES = ("fact", "preference", "procedure", "context", "episode", "correction", "decision", "finding")
CURRENT = ("active", "open", "resolved", "hypothesis", "stale")
RETIRED = ("superseded", "archived")
STATUSES = CURRENT + RETIRED
TIERS = ("hot", "warm", "cold")
KNOWLEDGE = "knowledge"
"""The tier of a piece of an ingested file."""
HISTORY_LENGTH = 100

Json = dict[str, Any]


def now(days_ago: float = 0) -> str:
    return time_text(datetime.now(UTC) - timedelta(days=days_ago))


def time_text(moment: datetime) -> str:
    """Always as long, and in UTC, so that times sort as text."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def new_id() -> str:
    return "m" + b32encode(os.urandom(10)).decode().lower()[:12]


@dataclass
class Card:
    content: str
    id: str = field(default_factory=new_id)
    summary: str = ""
    details: str = ""
    tags: list[str] = field(default_factory=list)
    project: str = GLOBAL
    category: str = "project_state"
    memory_type: str = "fact"
    status: str = "active"
    importance: float = 0.5
    confidence: float = 0.8
    tier: str = "warm"
    pinned: bool = False
    triggers: list[Trigger] = field(default_factory=list)

    source: str = ""
    author: str = ""
    personal: bool = False
    source_session: str = ""
    created_at: str = field(default_factory=now)
    updated_at: str = ""
    last_confirmed: str = ""
    last_used: str = ""
    uses: int = 0

    related_to: list[str] = field(default_factory=list)
    conflicts_with: list[str] = field(default_factory=list)
    """Older cards that this one may contradict, until someone settles it."""
    supersedes: list[str] = field(default_factory=list)
    superseded_by: str = ""

    source_path: str = ""
    source_line: int = 0
    source_hash: str = ""
    claim_key: str = ""
    claim_value: str = ""
    preference_key: str = ""
    decision_ids: list[str] = field(default_factory=list)

    evidence: list[str] = field(default_factory=list)
    reasoning: str = ""
    caveats: list[str] = field(default_factory=list)
    full_text: str = ""
    proposed_by: str = ""

    history: list[Json] = field(default_factory=list)
    """Oldest first: `{at, op, by, was}`, where `was` holds the earlier value of each field that changed."""

    def __post_init__(self) -> None:
        self.updated_at = self.updated_at or self.created_at

    @property
    def is_current(self) -> bool:
        return self.status in CURRENT

    def disputes(self, other: "Card") -> bool:
        """Whether the two give one claim different values."""
        are_open = self.is_current and other.is_current and "resolved" not in (self.status, other.status)
        return are_open and self.claim_key == other.claim_key and self.claim_value.lower() != other.claim_value.lower()

    def to_json(self, *, history: bool = True) -> Json:
        shown = {**vars(self), "project": self.project or None}
        shown["triggers"] = [trigger.to_json() for trigger in self.triggers]
        if not history:
            del shown["history"]
        return shown

    def stated(self) -> Json:
        """`to_json` without the history and the empty fields, for a reader who pays by the character."""
        return {name: value for name, value in self.to_json(history=False).items() if value not in ("", [])}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Card":
        """For what `to_json` wrote. Anything from outside goes through `fields.checked` instead."""
        known = {name: value for name, value in saved.items() if name in FIELD_NAMES and value is not None}
        known["triggers"] = [Trigger.from_json(item) for item in known.get("triggers", ())]
        return cls(**known)


FIELD_NAMES = frozenset(item.name for item in fields(Card))
