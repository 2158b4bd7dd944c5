import os

import pytest

from recall.memory.knowledge import ingesting
from recall.memory.knowledge.documents import Document, list_documents, remove_documents, search_knowledge
from recall.memory.knowledge.ingesting import ingest
from recall.problems import RecallError
from tests.memory.helpers import bytes_under, found, made_up_token, saved
from tests.world import git, write

GUIDE = "# Guide\n\n## Deploy\n\nShip with the blue script.\n\n## Rollback\n\nRevert to the previous tag.\n"


def best(memory, query):
    return search_knowledge(memory, query).hits[0].card


def reasons(report):
    return {problem.file: problem.reason for problem in report.skipped}


@pytest.mark.parametrize("saved_as", [GUIDE, GUIDE.replace("\n", "\r\n").encode("utf-16")], ids=["plain", "windows"])
def test_a_piece_knows_its_place(world, memory, saved_as):
    write(world.project / "docs/guide.md", saved_as)
    saved(memory, "Revert with care.")
    assert ingest(memory, "docs").pieces == 2
    [hit] = search_knowledge(memory, "revert").hits
    assert (hit.card.source_path, hit.card.source_line, hit.card.summary) == ("docs/guide.md", 7, "Guide > Rollback")
    assert found(memory, "blue script") == ["## Deploy\n\nShip with the blue script."]


def test_ingesting_again_replaces_what_changed_and_drops_what_is_gone(world, memory):
    for name in ("docs/guide.md", "docs/gone.md", "docs/same.md", "docs2/other.md"):
        write(world.project / name, GUIDE if "guide" in name else name)
    ingest(memory, ".")
    rollback = best(memory, "revert")
    write(world.project / "docs/guide.md", GUIDE.replace("blue", "green\n"))
    (world.project / "docs/gone.md").unlink()
    assert [document.path for document in list_documents(memory) if document.stale] == ["docs/gone.md", "docs/guide.md"]
    report = ingest(memory, "docs")
    assert (report.updated, report.unchanged, report.removed) == (["docs/guide.md"], ["docs/same.md"], ["docs/gone.md"])
    assert (best(memory, "revert").id, best(memory, "revert").source_line) == (rollback.id, 8)
    assert found(memory, "blue") == []
    assert remove_documents(memory, "docs") == ["docs/guide.md", "docs/same.md"]
    assert list_documents(memory) == [Document("docs2/other.md", 1, False)]


def test_a_deleted_file_can_be_named(world, memory):
    file = write(world.project / "a.md", "Words.")
    ingest(memory, "a.md")
    file.unlink()
    assert ingest(memory, "a.md").removed == ["a.md"]
    with pytest.raises(RecallError, match="there is no file"):
        ingest(memory, "a.md")
    with pytest.raises(RecallError, match="kb list"):
        remove_documents(memory, "a.md")


def test_it_says_what_it_skipped(world, memory):
    files = {
        ".gitignore": ("out/\n*.log", "hidden"),
        "docs/out/a.md": ("Built.", ""),
        "docs/run.log": ("Logged.", "git ignores"),
        "docs/mine.md": ("Mine.", "git ignores"),
        "uv.lock": ("Locked.", "generated"),
        "logo.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", "not text"),
        "big.md": ("word " * 500_000, "over the limit of 2 MB"),
        "many.org": ("* A\n" * 5001, "over 5000 sections"),
        "list.md": ("- A\n" * 50_001, "over 50000 lines"),
        "empty.md": (" \n", "empty"),
        "prod.env": ("A=b", "secrets"),
    }
    for name, (content, _) in files.items():
        write(world.project / name, content)
    write(world.project / "docs/kept.md", "Kept.")
    write(world.project / ".git/info/exclude", "/docs/mine.md\n")
    os.mkfifo(world.project / "pipe")
    report = ingest(memory, ".")
    assert report.files == ["docs/kept.md"]
    assert [name for name, (_, why) in files.items() if why not in reasons(report).get(name, "")] == []
    assert ingest(memory, "docs").files == ["docs/kept.md"]
    assert ingest(memory, "docs/out").files == ["docs/out/a.md"]


def test_with_inside_an_ignored_path_is_not_read_even_by_name(world, memory):
    for name in (".gitignore", "private/deep/a.md", ".github/b.md"):
        write(world.project / name, "private/")
    for path in ("private", "private/deep/a.md"):
        report = ingest(memory, path, inside=str(world.project))
        assert (report.files, list(reasons(report))) == ([], [path])
    with pytest.raises(RecallError, match="outside"):
        ingest(memory, ".git/config", inside=str(world.project))
    assert ingest(memory, ".github", inside=str(world.project)).files == [".github/b.md"]


def test_a_gitignore_counts_outside_a_repository(world, memory):
    for name, content in {".gitignore": "b.md", "a.md": "A.", "b.md": "B."}.items():
        write(world.folder / "notes" / name, content)
    assert ingest(memory, "../notes").files == [str(world.folder / "notes/a.md")]


def test_secrets_stay_out(world, memory):
    key = "-----BEGIN " + "PRIVATE KEY-----\n" + "QUJDREVGR0hJSktMTU5PUFFSU1RVVldY\n" * 90
    write(world.project / "a.md", f"# Use {made_up_token()}\n\n## Keys\n\nFor staging:\n{key}")
    write(world.project / f"{made_up_token()}.md", "Words.")
    report = ingest(memory, ".")
    assert (report.redacted[-1].line, report.files) == (6, ["a.md"])
    assert "For staging" in best(memory, "staging").content
    for secret in (made_up_token(), "QUJDREVG"):
        assert secret.encode() not in bytes_under(world.user_home) + str(report).encode()


def test_links_do_not_lead_out(world, memory):
    outside = write(world.folder / "outside/private.md", "Private.")
    write(world.project / "README.md", "Read me.")
    (world.project / "docs").mkdir()
    links = {"out.md": outside, "out": outside.parent, "loop": ".", "git.md": "../.git/config", "in.md": "../README.md"}
    for name, target in links.items():
        (world.project / "docs" / name).symlink_to(target)
    assert ingest(memory, "docs").files == ["README.md"]
    for path in ("docs/out", "docs/out/private.md", "../outside", str(outside)):
        with pytest.raises(RecallError, match="leads outside"):
            ingest(memory, path, inside=str(world.project))
    with pytest.raises(RecallError, match="give the real path"):
        ingest(memory, "docs/out")
    assert ingest(memory, str(outside)).files == [str(outside)]


def test_no_program_of_the_repository_runs(world, memory):
    write(world.project / "a.md", "Words.")
    git(world.project, "add", "a.md")
    git(world.project, "config", "core.fsmonitor", f"touch '{world.folder}/ran'; false")
    assert ingest(memory, ".").files == ["a.md"]
    assert not (world.folder / "ran").exists()
    git(world.project, "ls-files", "--others")
    assert (world.folder / "ran").exists()


def test_too_many_files_are_refused_before_any_is_stored(world, memory, monkeypatch):
    monkeypatch.setattr(ingesting, "MAX_FILES", 1)
    for name in "ab":
        write(world.project / name, "Words.")
    with pytest.raises(RecallError, match="over 1 files"):
        ingest(memory, ".")
    assert list_documents(memory) == []
