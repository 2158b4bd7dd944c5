"""Brings a PostgreSQL database up to the schema that this version needs."""

from pathlib import Path

from recall.memory.store.base import WAIT_SECONDS, StoreError
from recall.memory.store.postgres_connection import Connection

MIGRATIONS = ["postgres_schema.sql"]
_PATIENCE_SECONDS = 3600
_PGVECTOR = """
    SELECT extnamespace::regnamespace::text, pg_has_role(relowner, 'USAGE'),
        EXISTS (SELECT FROM pg_attribute WHERE attrelid = pg_class.oid AND attname = 'embedding')
    FROM pg_extension, pg_class WHERE extname = 'vector' AND pg_class.oid = 'all_vectors'::regclass
"""
# A generated column stays right whichever client writes, and goes with the extension if that is dropped.
_ADD_EMBEDDINGS = """
    ALTER TABLE all_vectors
    ADD COLUMN IF NOT EXISTS embedding {0}.vector GENERATED ALWAYS AS (recall.floats(vector)::{0}.vector) STORED,
    ALTER COLUMN embedding SET STORAGE MAIN
"""


def migrate(link: Connection) -> None:
    if version(link) < len(MIGRATIONS):
        link.require_unicode()
        with link.locked(WAIT_SECONDS):
            if not link.run("SELECT 1 FROM pg_namespace WHERE nspname = 'recall'"):
                link.run("CREATE SCHEMA recall")
            for name in MIGRATIONS[version(link) :]:  # Read again, as another process may have just done it.
                link.run(Path(__file__).with_name(name).read_text(encoding="utf-8"), patience=_PATIENCE_SECONDS)
                link.run("UPDATE schema_version SET version = version + 1")


def version(link: Connection) -> int:
    if not link.run("SELECT 1 FROM pg_tables WHERE schemaname = 'recall' AND tablename = 'schema_version'"):
        return 0
    return int(link.run("SELECT version FROM recall.schema_version")[0][0])


def refuse_newer(link: Connection) -> None:
    if link.run("SELECT 1 FROM schema_version WHERE version > ?", [len(MIGRATIONS)]):
        raise StoreError(f"{link.place} was written by a newer recall, so it is read-only here; upgrade")


def use_pgvector(link: Connection) -> str:
    """The schema that holds the extension, or "" if it cannot be used. It may be enabled at any time."""
    schema, may_alter, is_ready = next(iter(link.run(_PGVECTOR)), ("", False, False))
    if may_alter and not is_ready:
        with link.locked(WAIT_SECONDS):
            link.run(_ADD_EMBEDDINGS.format(schema), patience=_PATIENCE_SECONDS)
    return schema if may_alter or is_ready else ""
