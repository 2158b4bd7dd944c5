"""Other tools' stores: RECALL, rekal, total-recall and OpenLMlib. Each reader yields lines of our export."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from recall.memory.card import KNOWLEDGE, MEMORY_TYPES, now
from recall.memory.identity import project_keys
from recall.memory.transfer.entry import ImportedEntry, derived_id
from recall.memory.transfer.sqlite_files import table_names
from recall.memory.transfer.values import LINKS, moment
from recall.memory.write.forms import RejectionError
from recall.project.config import load_config
from recall.project.layout import HOME_NAME, Project
from recall.text.json_data import JsonObject


class TableRow(NamedTuple):
    table: str
    id: object
    """The other tool's id, which the links in `fields` use too."""
    fields: JsonObject
    identity: object = ""
    """With the id, what tells it from the rows of other stores."""


def table(database: sqlite3.Connection, name: str) -> list[JsonObject]:
    """The rows of a table, or none if there is no such table."""
    if name not in table_names(database):
        return []
    database.text_factory = bytes
    cursor = database.execute(f'SELECT * FROM "{name}"')
    columns = [column[0].lower() for column in cursor.description]
    wanted = [(place, column) for place, column in enumerate(columns) if column != "embedding"]
    rows = [{column: _text(row[place]) for place, column in wanted} for row in cursor]
    database.text_factory = str
    return rows


def parsed(value: object) -> Any:
    """A JSON column's value, or its text if it is not JSON."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


def object_in(value: object) -> JsonObject:
    return found if isinstance(found := parsed(value), dict) else {}


def texts_in(value: object) -> object:
    items = parsed(value)
    if not isinstance(items, list):
        return items
    return [item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for item in items]


def entries(tool: str, file: str, rows: list[TableRow]) -> Iterator[ImportedEntry]:
    cards = _with_ids(tool, rows)
    by_their_id = {str(row.id): row.fields for row in cards.values()}
    for row in cards.values():
        _translate_links(row.fields, by_their_id)
    _complete_supersession({id: row.fields for id, row in cards.items()})
    return (ImportedEntry(file, 0, row.fields, f"{row.table} {row.id}") for row in cards.values())


def _with_ids(tool: str, rows: list[TableRow]) -> dict[str, TableRow]:
    """Of two rows with one id and one text, the later counts."""
    cards: dict[str, TableRow] = {}
    for row in rows:
        id = derived_id(tool, str(row.id), row.identity)
        if id in cards and cards[id].fields["content"] != row.fields["content"]:
            id = derived_id(id, row.fields["content"])
        cards[id] = row._replace(fields={"source": tool} | _stated(row.fields) | {"id": id})
    return cards


def _stated(fields: JsonObject) -> JsonObject:
    return {name: value for name, value in fields.items() if value is not None or name in ("content", "project")}


def _translate_links(fields: JsonObject, by_their_id: dict[str, JsonObject]) -> None:
    for name in (*LINKS, "superseded_by"):
        theirs = value if isinstance(value := fields.get(name, []), list) else [value]
        fields[name] = [by_their_id[str(id)]["id"] for id in theirs if str(id) in by_their_id]
        fields[name] = [id for id in fields[name] if id != fields["id"]]
    fields["superseded_by"] = next(iter(fields["superseded_by"]), "")


def _complete_supersession(cards: dict[str, JsonObject]) -> None:
    """Tools mark one end of it, and a card has both."""
    for id, new in cards.items():
        for old in new["supersedes"]:
            cards[old]["superseded_by"] = cards[old]["superseded_by"] or id
    for id, old in cards.items():
        if old["superseded_by"]:
            old |= {"status": "superseded", "pinned": False}
            cards[old["superseded_by"]]["supersedes"].append(id)


def _text(value: object) -> object:
    if not isinstance(value, bytes):
        return value
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("cp1252", "replace")


RECALL = "RECALL"
RECALL_FOLDERS = (HOME_NAME, ".codex_memory")
RECALL_COLUMNS = frozenset({"category", "timestamp", "content", "metadata"})
_STATUSES = {"validated": "active", "deprecated": "archived"}
_KEPT = (
    "summary", "details", "tags", "source", "importance", "confidence", "claim_key", "claim_value", "supersedes",
    "superseded_by", "related_to", "updated_at", "last_confirmed", "source_session", "source_path", "preference_key",
    "pinned",
)  # fmt: skip


def read_recall(database: sqlite3.Connection, project: str) -> list[TableRow]:
    return [recall_row(record, project) for record in table(database, "memories")]


def recall_row(record: JsonObject, project: str) -> TableRow:
    metadata = object_in(record.get("metadata"))
    status = str(metadata.get("status") or "active").lower()
    fields = {name: metadata.get(name) for name in _KEPT} | {
        "content": record.get("content"),
        "category": record.get("category"),
        "created_at": record.get("timestamp"),
        "status": _STATUSES.get(status, status),
        "project": project,
    }
    if isinstance(fields["claim_value"], bool | list | dict):
        fields["claim_value"] = json.dumps(fields["claim_value"])
    # Ids count from 1 in every store.
    return TableRow("memory", record.get("id", record.get("timestamp")), fields, [project, fields["content"]])


def recall_owner(path: str) -> str:
    """The key of the repository that the store is in, or "" for a store that has been copied out of it."""
    folder = os.path.dirname(os.path.abspath(path))
    root, name = os.path.split(os.path.dirname(folder) if os.path.basename(folder) == "jsonl" else folder)
    if name not in RECALL_FOLDERS or not os.path.exists(os.path.join(root, ".git")):
        return ""
    project = Project(root)
    return project_keys(project, load_config(project)[0].project)[0]


REKAL = "rekal"
REKAL_COLUMNS = frozenset({"content", "project", "tags", "created_at"})
_RELATIONS = {"supersedes": "supersedes", "contradicts": "conflicts_with", "related_to": "related_to"}


def read_rekal(database: sqlite3.Connection) -> list[TableRow]:
    rows = [_rekal_row(record) for record in table(database, "memories")]
    by_id = {row.id: row for row in rows}
    for link in table(database, "memory_links"):
        if (row := by_id.get(link.get("from_id"))) and (name := _RELATIONS.get(link.get("relation", ""))):
            row.fields.setdefault(name, []).append(link.get("to_id"))
    return rows


def _rekal_row(record: JsonObject) -> TableRow:
    fields = {name: record.get(name) for name in ("content", "project", "created_at", "updated_at", "memory_type")}
    fields |= {
        "tags": texts_in(record["tags"]),
        "tier": "cold" if record.get("tier") == "scratch" else "warm",
        "status": "archived" if _has_expired(record.get("expires_at")) else "active",
    }
    return TableRow("memory", record.get("id"), fields, record["created_at"])


def _has_expired(time: object) -> bool:
    with suppress(RejectionError):
        return moment("expires_at", time) <= now()
    return False


TOTAL_RECALL = "total-recall"
TOTAL_RECALL_TABLES = [
    f"{tier}_{kind}" for tier in ("cold", "warm", "hot", "pinned") for kind in ("memories", KNOWLEDGE)
]


def read_total_recall(database: sqlite3.Connection) -> list[TableRow]:
    return [_total_recall_row(name, record) for name in TOTAL_RECALL_TABLES for record in table(database, name)]


def _total_recall_row(table_name: str, record: JsonObject) -> TableRow:
    tier, _, kind = table_name.partition("_")
    is_pin = tier == "pinned" or (tier == "hot" and record.get("sticky") == 1)
    entry_type = str(object_in(record.get("metadata")).get("entry_type") or record.get("entry_type")).lower()
    fields = {
        name: record.get(name) for name in ("content", "summary", "source", "project", "created_at", "updated_at")
    }
    fields |= {
        "tags": texts_in(record.get("tags")),
        "uses": record.get("access_count"),
        "memory_type": entry_type if entry_type in MEMORY_TYPES else "fact",
        "tier": "hot" if is_pin else tier,
        "pinned": is_pin,
    }
    if kind == KNOWLEDGE and not is_pin:
        fields |= {"tier": KNOWLEDGE, "source_path": record.get("source") or TOTAL_RECALL}
    return TableRow(table_name, record.get("id"), fields, record.get("created_at"))


OPENLMLIB = "OpenLMlib"
OPENLMLIB_TABLES = frozenset({"findings", "findings_text"})


def read_openlmlib(database: sqlite3.Connection) -> list[TableRow]:
    texts, audits = (
        {record.get("id"): record for record in table(database, name)} for name in ("findings_text", "findings_audit")
    )
    findings = table(database, "findings")
    return [
        _openlmlib_row(audits.get(found.get("id"), {}) | texts.get(found.get("id"), {}) | found) for found in findings
    ]


def _openlmlib_row(record: JsonObject) -> TableRow:
    kept = ("project", "confidence", "created_at", "status", "reasoning", "full_text", "proposed_by")
    fields = {name: record.get(name) for name in kept}
    fields |= {name: texts_in(record.get(name)) for name in ("tags", "evidence", "caveats")}
    fields |= {"content": record.get("claim"), "memory_type": "finding"}
    return TableRow("finding", record.get("id"), fields, record.get("created_at"))
