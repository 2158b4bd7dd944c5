import html
import re

import pytest

from recall.learning.adopting import list_statements
from recall.learning.proposing import propose
from recall.project.layout import Project
from tests.transcripts import bash, session_file
from tests.ui.reading import changed, hidden_fields, press, words
from tests.world import note_in, write

pytestmark = [pytest.mark.sqlite_only, pytest.mark.slow]
RULES = "# Rules\n\n- Always test before you push.\n- Always prefer plain names.\n- Never deploy by hand on a Friday.\n"


@pytest.fixture
def ids(world):
    """Of three statements: one with a draft, one skipped and one open."""
    world.config("")
    write(world.project / "CLAUDE.md", RULES)
    session_file(world, "s1", bash("cd web && git push"))
    session_file(world, "s2", bash("pytest"), bash("git push"))
    project = Project(str(world.project))
    found = [statement.id for statement in list_statements(project)]
    rows = [{"pattern": "git push", "on": "command", "only_if": "not ran pytest", "rearm": "call"}]
    calls = {"fires": ["git push origin"], "silent": [["pytest", "git push"]]}
    drafts = [
        {"statement": found[0], "rule": "Test first.", "rows": rows, **calls},
        {"statement": found[1], "skip": "taste"},
    ]
    propose(project, drafts)
    return found


def states(client, **query):
    return re.findall(r'<td class="tight"><span[^>]*>(\w+)', client.get("/statements", params=query).text)


def test_a_statement_from_its_draft_to_a_row_that_fires(world, ids, client):
    assert (states(client), states(client, state="open"), states(client, q="plain")) == (
        ["waiting", "skipped", "open"],
        ["open"],
        ["skipped"],
    )
    assert re.search("Broken once in 2 sessions.*Skipped: taste", words(client.get("/statements")))
    review = client.get("/review")
    assert re.search("only if not ran pytest.*Fires on ?git push origin.*Silent on ?pytest → git push", words(review))
    assert "<mark>git push</mark>" in review.text

    press(client, review, "Reject")
    assert states(client)[0] == "skipped"
    press(client, client.get("/statements"), "Undo the rejection")
    assert "with its examples in" in words(press(client, client.get("/review"), "Accept"))
    world.start()
    assert "Test first." in note_in(world.bash("git push"))
    assert re.search("covered Broken once in 2 sessions ?Shown 1 time ", words(client.get("/statements")))


def test_a_rule_written_for_a_statement_covers_it_and_follows_its_rewording(world, ids, client):
    form = client.get("/rules/edit", params={"statement": ids[2]}).text
    source = html.unescape(re.search(r'name="source" value="([^"]*)"', form)[1])
    assert "on a Friday.</textarea>" in form
    changed(
        client, "/rules/save", **hidden_fields(form), source=source, pattern="make deploy", rule="Never deploy by hand."
    )
    assert states(client, q="friday") == ["covered"]
    write(world.project / "CLAUDE.md", RULES.replace("a Friday", "Fridays"))
    listed = client.get("/statements")
    assert "is out of date" in words(listed)
    assert "is out of date" not in words(press(client, listed, "It still fits CLAUDE.md:5"))
    assert states(client, q="friday") == ["covered"]
