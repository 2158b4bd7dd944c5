import json
import stat

import pytest

from recall.memory import categories, changes, tiers
from recall.memory.findings import save_finding
from recall.memory.knowledge.ingesting import ingest
from recall.memory.record_store import open_records
from recall.memory.transfer.exporting import export_lines, export_to
from recall.problems import RecallError
from recall.project.layout import Project
from tests.memory.helpers import found, saved
from tests.memory.transfer.helpers import by_content, fresh_home, import_lines
from tests.world import write


@pytest.fixture
def lived_in(world, memory):
    write(world.project / "guide.md", "    indented\n\n# Deploy\n\nShip it.\n")
    categories.define(memory.store, "runbooks", description="What to do at night.", examples=["Page Ops."], weight=2)
    categories.define(memory.store, "unused", description="Nothing yet.")
    first = saved(memory, "Install with pnpm.", category="runbooks", pinned=True, triggers=["npm install"])
    second = changes.supersede(memory, first.id, {"content": "Install with bun.\u2028数据库 😀"})
    changes.edit(memory, second.id, {"tier": "cold"})
    changes.edit(memory, saved(memory, "The port is 80.", claim_key="port", claim_value="80").id, {"importance": 0})
    saved(memory, "The port is 81.", source_path="guide.md", source="a meeting")
    changes.archive(memory, saved(memory, "Tabs, always.", project="global", confidence=0).id)
    many = [saved(memory, name, project="elsewhere", tags=[f"{name}{n}" for n in range(40)]).id for name in ("a", "b")]
    tiers.demote(memory, changes.merge(memory, many[0], many[1:]).id)
    save_finding(memory, "Caching halves the time.", {"evidence": ["run 4"], "caveats": ["once"]}, confirm=True)
    ingest(memory, "guide.md")
    with open_records(memory.project) as records:
        records.put("proposal", "p1", {"pattern": "make clean"}, "rejected")
    return memory


@pytest.mark.parametrize("everything", [False, True])
def test_an_export_loses_nothing(world, lived_in, everything):
    lines = list(export_lines(lived_in, everything=everything))
    with fresh_home(world) as other:
        report = import_lines(other, *lines)
        assert (report.rejected, report.notes) == ([], [])
        assert list(export_lines(other, everything=everything)) == lines
        assert categories.categories(other.store) == categories.categories(lived_in.store)
        with open_records(Project(str(world.project))) as records:
            assert records.all("proposal", "rejected") == [{"pattern": "make clean"}] * everything
        assert bool(found(other, "ship")) == everything
        again = import_lines(other, *lines)
        assert (again.imported, again.updated, again.records, again.already_there) == (0, 0, 0, report.imported)


def test_every_line_is_a_memory_and_one_project_can_be_chosen(lived_in):
    def contents(**options):
        return [json.loads(line)["content"] for line in export_lines(lived_in, **options)]

    assert len(contents()) == 8
    assert contents(project="elsewhere") == ["a", "b"]
    assert contents(project="global") == ["Tabs, always."]
    with pytest.raises(RecallError, match="has no memories"):
        contents(project="mistyped")


def test_a_later_version_is_taken_and_a_diverged_one_is_not(world, memory):
    ids = [saved(memory, content).id for content in ("Alpha.", "Beta.", "Gamma.")]
    changes.confirm(memory, ids[0])
    old = list(export_lines(memory))
    for id in ids:
        changes.edit(memory, id, {"content": f"{memory.card(id).content} There."})
    new = list(export_lines(memory))
    assert import_lines(memory, *old).already_there == 3
    with fresh_home(world) as other:
        import_lines(other, *old)
        changes.edit(other, ids[2], {"content": "Gamma. Here."})
        report = import_lines(other, *new)
        assert list(by_content(other)) == ["Alpha. There.", "Beta. There.", "Gamma. Here."]
        assert (report.updated, [note.line for note in report.notes]) == (2, [3])


def test_a_category_described_here_stays(world, lived_in):
    with fresh_home(world) as other:
        categories.define(other.store, "runbooks", description="Mine.")
        saved(other, "Words.", category="unused")
        import_lines(other, *export_lines(lived_in))
        known = categories.categories(other.store)
        assert (known["runbooks"].description, known["unused"].description) == ("Mine.", "Nothing yet.")


def test_the_file_is_private_and_never_the_store(world, lived_in):
    assert export_to(lived_in, "out.jsonl", export_lines(lived_in)) == 8
    assert stat.S_IMODE((world.folder / "out.jsonl").stat().st_mode) == 0o600
    with pytest.raises(RecallError, match="is a database"):
        export_to(lived_in, lived_in.location.own_file, [])
