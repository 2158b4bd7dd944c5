import re

import pytest

from recall.memory import changes
from recall.model.trigger import Trigger
from tests.memory.helpers import saved
from tests.ui.reading import changed, press, words
from tests.world import wait_until, write

pytestmark = [pytest.mark.sqlite_only, pytest.mark.slow]


def test_an_edit_keeps_the_cells_that_its_form_lacks_and_warns_of_a_dead_trigger(memory, client):
    card = saved(memory, "Test first.", triggers=[{"pattern": "git push", "only_if": "not ran pytest"}])
    fields = {"pattern0": "git push -f", "on0": "command", "pattern1": "Co-Authored-By", "on1": "command"}
    answer = client.post("/memories/edit", data={"id": card.id, "seen": card.updated_at, **fields})
    assert memory.card(card.id).triggers[0] == Trigger("git push -f", "command", only_if="not ran pytest")
    assert "is no program" in words(answer)


def test_a_session_shows_a_memory_as_it_was_then_and_none_of_a_deleted_one(world, memory, client):
    card = saved(memory, "Use pnpm here.", triggers=["npm install"])
    world.bash("npm install")
    changes.edit(memory, card.id, {"content": "Use bun here."})
    assert re.findall(r"Use (\w+) here", words(client.get("/sessions/one?id=s1"))) == ["pnpm"]
    changed(client, "/memories/delete", id=card.id)
    assert not [path for path in ("/", "/rules", "/sessions/one?id=s1") if "Use pnpm" in client.get(path).text]


def test_deleting_one_version_names_the_other(memory, client):
    old = saved(memory, "Deploys go through Jenkins.")
    new = changes.supersede(memory, old.id, {"content": "Deploys go through Drone."})
    answer = client.post("/memories/delete", data={"id": new.id})
    assert "still on record: “Deploys go through Jenkins.”" in words(answer)


def test_saving_what_is_known_does_not_claim_a_new_memory(memory, client):
    saved(memory, "Deploys go through Jenkins.")
    assert "known already" in changed(client, "/memories/save", content="Deploys go through Jenkins.")


def test_a_close_memory_can_be_merged_from_the_message(memory, client):
    card = saved(memory, "Deploys to the staging cluster go through the Jenkins pipeline.")
    answer = client.post("/memories/save", data={"content": card.content.replace("go through", "always go through")})
    press(client, answer, "Merge it into that one")
    assert len(memory.card(card.id).supersedes) == 1


def test_the_knowledge_base_reports_truly_and_forgets_a_folder(world, client):
    docs = world.project / "docs"
    for name in "abc":
        write(docs / f"{name}.md", f"# Part {name}\nSome words on {name}.\n")
    for number in range(5):
        write(docs / f"{number}.bin", b"\0\1\2")
    report = words(client.post("/knowledge/ingest", data={"path": "docs"}))
    assert "3 files added, 5 files skipped." in report
    assert "not text: docs/0.bin, docs/1.bin, docs/2.bin and 2 more" in report
    (docs / "a.md").unlink()
    listed = words(client.get("/knowledge"))
    assert ("docs/a.md1 deleted" in listed, "Ingest again" in listed) == (True, False)
    assert changed(client, "/knowledge/ingest", path="docs/a.md") == "1 file forgotten."
    assert "Forgot 2 files: docs/b.md, docs/c.md." in changed(client, "/knowledge/remove", path="docs")


def test_an_ignored_file_is_read_only_when_the_user_insists(world, client):
    write(world.project / ".gitignore", "notes.md\n")
    write(world.project / "notes.md", "# Mine\nSome words.\n")
    refusal = client.post("/knowledge/ingest", data={"path": "notes.md"}, headers={"Accept": "application/json"}).json()
    assert refusal["label"] == "Ingest it anyway"
    assert changed(client, "/knowledge/ingest", path="notes.md", **refusal["fields"]) == "1 file added."


def test_an_ingested_folder_is_embedded_in_the_background(world, with_model, client):
    parts = [f"# Part {number}\nInvoice form {number} has a blue border.\n" for number in range(300)]
    write(world.project / "docs/all.md", "\n".join([*parts, "# Pets\nDogs are welcome in the office.\n"]))
    answer = client.post("/knowledge/ingest", data={"path": "docs"}, headers={"Referer": "/knowledge"})
    assert "of 301 cards and pieces embedded" in words(answer)
    wait_until(lambda: "embedded" not in client.post("/knowledge/progress").text, 120)
    assert "Dogs are welcome" in client.get("/knowledge?q=bringing+my+puppy+to+work").text
