"""What every reader yields: one record, in the terms of an export's line, and not yet checked."""

import json
from base64 import b32encode
from hashlib import sha256
from typing import NamedTuple

from recall.problems import Problem
from recall.text.json_data import JsonObject
from recall.text.secrets import redact


class ImportedEntry(NamedTuple):
    file: str
    line: int
    fields: JsonObject
    row: str = ""
    """Its name in another tool's store. Nobody can mend such a record, so a bad field does not keep the rest out."""

    def problem(self, reason: str) -> Problem:
        return Problem(self.file, self.line, f"{redact(self.row)[:100]}: {reason}" if self.row else reason)


def derived_id(*identity: object) -> str:
    """An id like any other, but the same at every import."""
    digest = sha256(json.dumps(identity, sort_keys=True, default=repr).encode()).digest()
    return "m" + b32encode(digest[:10]).decode().lower()[:12]
