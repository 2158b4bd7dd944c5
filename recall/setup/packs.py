"""The rule files that ship with recall."""

from pathlib import Path

from recall.project.layout import CURATED_INDEX, PACKAGE
from recall.sources.tsv.writer import HEADER

EMPTY_INDEX = (
    HEADER
    + """\
# One rule a line, its cells separated by tabs. The first four are enough, and a saved change holds from the next call.
# Write a rule when a mistake has really happened. Remove the "# " from an example to try it.
# npm install\tmistake\tREADME.md\tThis project uses pnpm. Delete package-lock.json and run pnpm install.\tcommand
# db/migrations/\tmistake\tCONTRIBUTING.md\tNever edit a merged migration; add a new one.\tread
# ECONNREFUSED 127.0.0.1:5432\tfix\tREADME.md\tStart the database with: docker compose up -d db\terror
# terraform apply\tmistake\tCONTRIBUTING.md\tShow the plan to the user first.\tcommand\t\t\tpause
"""
)


def available_packs() -> dict[str, Path]:
    # A wheel carries `index/` inside the package; a clone has it next door.
    folder = next(path for path in (Path(PACKAGE, "index"), Path(PACKAGE).with_name("index")) if path.is_dir())
    return {"starter": folder / CURATED_INDEX, **{path.stem: path for path in sorted(folder.glob("packs/*.tsv"))}}
