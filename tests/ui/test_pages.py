import re

import httpx
import pytest

from recall.model.trigger import Trigger
from recall.ui.app import CHANGES, PAGES, PARTS
from tests.memory.helpers import made_up_token, saved
from tests.ui.reading import changed
from tests.world import note_in, row, write

pytestmark = [pytest.mark.sqlite_only, pytest.mark.slow]
MARKUP = "<script>x</script>"


def test_only_this_runs_token_host_and_origin_get_in(world, url, served_client):
    bare = url.partition("?")[0]
    assert [httpx.get(bare + query, trust_env=False).status_code for query in ("", "?token=é", "static/style.css")] == [
        403
    ] * 3
    for headers in (
        {"Host": "example.com"},
        {"Origin": "http://example.com"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ):
        assert served_client.get(url, headers=headers).status_code == 403
        assert served_client.post("/switch", data={"to": "off"}, headers=headers).status_code == 403
    assert served_client.get("/switch?to=off").status_code == 405
    assert served_client.post("/memories/save", data={"content": "x" * 2**20}).status_code == 413
    assert not list(world.folder.rglob(".recall-disabled"))


def test_a_busy_port_is_named_with_the_remedy(world, url):
    assert "already in use" in world.cli("ui", "--no-browser", "--port", str(httpx.URL(url).port), status=1)


def test_every_empty_page_says_what_to_do_and_no_input_is_a_crash(client):
    for path in set(PAGES) - {"/rules/edit", "/memories/card"}:
        assert 'class="panel empty"' in client.get(path).text, path
    names = ("id", "q", "page", "sort", "tier", "project", "pattern", "on", "op", "keep", "path", "content")
    for fields in ({}, dict.fromkeys(names, MARKUP), dict.fromkeys(names, "\0²")):
        answers = [client.get(path, params=fields) for path in PAGES]
        answers += [client.post(path, data=fields) for path in (PARTS | CHANGES).keys() - {"/health"}]
        assert [answer.url.path for answer in answers if answer.status_code >= 500 or MARKUP in answer.text] == []


def test_what_fired_is_on_every_page_as_text(world, client):
    world.rules(row("zebra", f"Mind {MARKUP}."), row("aardvark"))
    world.bash("echo zebra", session_id=MARKUP)
    for path, query in {"/": {}, "/rules": {}, "/sessions": {}, "/sessions/one": {"id": MARKUP}}.items():
        text = client.get(path, params=query).text
        assert (MARKUP in text, "zebra" in text or path == "/sessions") == (False, True)
    by_firings, by_name = (client.get("/rules", params={"sort": order}).text for order in ("", "pattern"))
    assert [text.index("zebra") < text.index("aardvark") for text in (by_firings, by_name)] == [True, False]


def test_the_switch_and_a_rule_from_adding_to_muting(world, client):
    changed(client, "/rules/save", pattern="npm install", rule="Use pnpm.", on="command")
    assert "did you mean command" in changed(client, "/rules/save", 400, pattern="npm ci", rule="No.", on="comand")
    (id,) = [rule["id"] for rule in world.cli_json("list")]
    steps = [
        ("/switch", {"to": "off"}),
        ("/switch", {"to": "on"}),
        ("/rules/mute", {"id": id}),
        ("/rules/unmute", {"id": id}),
    ]
    for number, (path, fields) in enumerate(steps):
        changed(client, path, **fields)
        assert bool(note_in(world.bash("npm i", session_id=f"s{number}"))) == number % 2


def test_a_lesson_is_given_a_trigger(world, client):
    write(world.project / "LESSONS.md", "## Ask before renaming a field\nTwo partners broke, with no notice at all.\n")
    (id,) = re.findall(r'name="id" value="(\w+)"', client.get("/lessons").text)
    changed(client, "/lessons/promote", id=id, pattern="api/schema/**", on="path")
    assert "Two partners broke" in note_in(world.edit("api/schema/a.json", "a", "b"))
    assert "Every lesson has a trigger" in client.get("/lessons").text


def test_a_memory_through_its_life(memory, client):
    card = saved(memory, "Deploys go through Jenkins.")
    edit = {"id": card.id, "seen": card.updated_at, "content": "Deploys go through Drone.", "tags": "ci, ops"}
    assert made_up_token() not in changed(client, "/memories/edit", 400, **edit, details=made_up_token())
    changed(client, "/memories/edit", **edit, pattern0="make deploy", on0="command", unless0="", pattern1="")
    assert (memory.card(card.id).tags, memory.card(card.id).triggers) == (
        ["ci", "ops"],
        [Trigger("make deploy", "command")],
    )
    assert "after you loaded it" in changed(client, "/memories/edit", 400, **edit)
    changed(client, "/memories/change", id=card.id, op="pin")
    changed(client, "/memories/supersede", id=card.id, content="Deploys go through Buildkite.")
    assert "The text was: Deploys go through Jenkins." in client.get("/memories/card", params={"id": card.id}).text
    for query, names in [
        ({"tier": "pinned"}, ["Buildkite"]),
        ({"status": "superseded"}, ["Drone"]),
        ({"q": "drone"}, []),
    ]:
        assert re.findall(r"through (\w+)", client.get("/memories", params=query).text) == names


def test_the_knowledge_base_reads_only_the_project(world, client):
    write(world.project / "docs/ops.md", "# Paging\nThe quokka rota changes on Monday.\n")
    changed(client, "/knowledge/ingest", 400, path=str(write(world.folder / "outside.md", "# Private\nText.\n")))
    changed(client, "/knowledge/ingest", path="docs")
    assert "docs/ops.md:1" in client.get("/knowledge?q=quokka").text
    changed(client, "/knowledge/remove", path="docs/ops.md")
    assert "is empty" in client.get("/knowledge").text


def test_a_session_shows_the_memory_that_it_was_given(world, memory, client):
    saved(memory, "Use pnpm here.", triggers=["npm install"])
    world.bash("npm install")
    client.get("/sessions")
    assert "Use pnpm here." in client.get("/sessions/one?id=s1").text
