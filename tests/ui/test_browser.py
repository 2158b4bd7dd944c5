import re
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from recall import learning
from recall.memory import changes
from recall.ui.app import PAGES
from tests.memory.helpers import bytes_under, saved
from tests.transcripts import bash, session_file
from tests.world import note_in, row, write

pytestmark = [pytest.mark.sqlite_only, pytest.mark.slow]
FORCE = row("git push --force", "Use a lease.", "command")
BROKEN_WORDS = """() => [...document.querySelectorAll("td, td *, h1, h2")].flatMap((element) => [...element.childNodes])
  .filter((node) => node.nodeType === Node.TEXT_NODE)
  .flatMap((node) => [...node.data.matchAll(/[A-Za-z]+/g)].filter((word) => {
    const range = new Range();
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return range.getClientRects().length > 1;
  }).map(String))"""


def open_rule(page, pattern):
    page.get_by_role("link", name="Rules", exact=True).click()
    page.get_by_role("link", name=pattern).click()


def test_editing_a_rule_and_the_hook_then_firing(world, page):
    world.rules("# Ours", FORCE, "# The rest", row("zebra"))
    session_file(world, "s1", bash("git rebase -i main", "error", failed=True), bash("ls"))
    open_rule(page, "git push --force")
    page.get_by_label("Try it on").fill("cd web && git rebase main")
    expect(page.locator("#trial")).to_contain_text("Silent")
    page.get_by_label("Pattern").fill("git rebase")
    expect(page.locator("#trial")).to_contain_text("Fires as a note")
    page.get_by_role("button", name="Run backtest").click()
    expect(page.locator("#backtest")).to_contain_text("1 of 2 calls and prompts match")
    page.get_by_label("Lesson").fill("Merge; never rebase.")
    page.get_by_label("Pattern").press("Enter")
    expect(page.get_by_role("status")).to_contain_text("holds from the next call")
    assert [line.partition("\t")[0] for line in world.index.read_text().splitlines()] == [
        "# Ours",
        "git rebase",
        "# The rest",
        "zebra",
    ]
    assert "Merge; never rebase." in note_in(world.bash("git rebase main"))

    page.get_by_role("searchbox").fill("zebra")
    expect(page.locator("tbody tr")).to_have_count(1)


def test_a_change_made_meanwhile_is_kept_and_so_is_what_was_typed(world, page):
    world.rules(FORCE)
    open_rule(page, "git push --force")
    page.get_by_label("Lesson").fill("Typed here.")
    write(world.index, theirs := world.index.read_text().replace("Use a lease.", "From the editor."))
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("after you loaded it")
    expect(page.get_by_label("Lesson")).to_have_value("Typed here.")
    assert world.index.read_text() == theirs


def test_accepting_a_proposal_and_settling_a_conflict(world, memory, page):
    for session in ("s1", "s2"):
        failure = bash("shipit up --env prod", "Error: unknown flag: --env", failed=True)
        session_file(world, session, failure, bash("shipit up --profile prod"))
    old, new = (saved(memory, f"The staging database listens on port {port}.") for port in (5432, 6432))
    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_role("button", name="Look through past sessions").click()
    expect(page.locator(".evidence").first).to_contain_text("unknown flag: --env")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("status")).to_contain_text("Accepted")
    assert learning.list_proposals(memory.project) == []
    assert "--profile" in note_in(world.bash("shipit up --env test"))

    expect(page.locator("mark")).to_have_text(["5432.", "6432."])
    page.get_by_role("button", name="Keep the newer").click()
    expect(page.get_by_text("No conflicts")).to_be_visible()
    assert memory.card(old.id).superseded_by == new.id


def test_markup_is_shown_as_text_and_the_page_fits_half_a_screen(memory, page):
    text = "Beware <script>document.title = 1</script> and `<img src=x>`" + " very" + "long" * 40
    saved(memory, text, tags=["<b>"])
    page.set_viewport_size({"width": 640, "height": 800})
    expect(page.locator(".checks")).to_contain_text("wiring")
    assert "token" not in page.url
    page.get_by_role("link", name="Memories", exact=True).click()
    assert page.evaluate("document.documentElement.scrollWidth") == 640
    page.get_by_role("link", name="Beware <script>").click()
    expect(page.get_by_label("Text")).to_have_value(text)
    assert page.locator("main script, main img").count() == 0


def open_page(page, path):
    page.goto(urljoin(page.url, path))


def accept_dialog(page):
    page.once("dialog", lambda dialog: dialog.accept())


def test_deleting_a_memory_asks_first_and_leaves_no_text(world, memory, page):
    card = saved(memory, "The quokka is the name of my doctor.")
    changes.edit(memory, card.id, {"content": "The wombat is the name of my doctor."})
    open_page(page, f"/memories/card?id={card.id}")
    page.get_by_label("Details").fill("A draft about the wombat.")
    page.get_by_role("button", name="Delete").click()  # Playwright answers no.
    assert memory.store.get(card.id)
    accept_dialog(page)
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("status")).to_contain_text("Deleted")
    assert not memory.store.get(card.id)
    assert not re.search(b"quokka|wombat", bytes_under(world.user_home))
    assert page.evaluate("sessionStorage.length") == 0


@pytest.mark.parametrize("keep", ["older", "newer"])
def test_settling_a_conflict_either_way_and_the_history_of_both(memory, page, keep):
    cards = [saved(memory, f"The staging database listens on port {port}.") for port in (5432, 6432)]
    winner, loser = cards if keep == "older" else cards[::-1]
    open_page(page, "/review")
    page.get_by_role("button", name=f"Keep the {keep}").click()
    expect(page.get_by_text("No conflicts")).to_be_visible()
    for card, relation, other in ((winner, "Replaces", loser), (loser, "Replaced by", winner)):
        open_page(page, f"/memories/card?id={card.id}")
        expect(page.locator(".timeline ~ p")).to_have_text([f"{relation} {other.content}"])
        assert not re.search(r"supersede|_|\[", page.locator(".timeline").inner_text())


def test_a_conflict_with_a_global_memory_is_settled_on_the_page(memory, page):
    general = saved(memory, "Lines are 80 wide.", project="global", claim_key="width", claim_value="80")
    own = saved(memory, "Lines are 120 wide.", claim_key="width", claim_value="120")
    open_page(page, "/review")
    accept_dialog(page)
    page.get_by_role("button", name="Keep the newer, in every project").click()
    expect(page.get_by_text("No conflicts")).to_be_visible()
    assert (memory.card(general.id).superseded_by, memory.card(own.id).project) == (own.id, "")


@pytest.mark.parametrize("hook_path", ["script", "resident"], indirect=True)
def test_a_rule_saved_with_a_condition_then_fires(world, page, hook_path):
    world.rules(FORCE)
    world.start()
    assert world.bash("git commit -m first") == {}  # A resident hook now holds the index from before.
    open_page(page, "/rules/edit")
    page.get_by_label("Pattern").fill("git commit")
    page.get_by_label("Lesson").fill("Run the tests first.")
    page.get_by_label("Only if").fill("not ran pytest since edited *.py")
    page.get_by_label("Show again").select_option("call")
    page.get_by_label("Try it on").fill("git commit -m x")
    page.get_by_label("After these steps").fill("path: a.py\npytest")
    expect(page.locator(".verdicts")).to_contain_text("fails")
    page.get_by_label("After these steps").fill("pytest\npath: a.py")
    expect(page.locator("#trial")).to_contain_text("Fires")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")

    world.edited("a.py")
    for message in ("one", "two"):
        assert "Run the tests first." in note_in(world.bash(f"git commit -m {message}"))
    world.ran("pytest")
    assert world.bash("git commit -m x") == {}


def test_enter_in_the_trial_saves_nothing_and_a_warnings_button_only_fills_in(world, page):
    open_page(page, "/rules/edit")
    page.get_by_label("Pattern").fill("*.lock")
    page.get_by_label("Lesson").fill("Leave it.")
    page.get_by_label("Look in").fill("any")
    for label in ("In the file", "On the branch", "Taken as", "Try it on"):
        page.get_by_label(label).press("Enter")
    page.get_by_role("button", name="Set Look in: path").click()
    page.get_by_label("Try it on").fill("uv.lock")
    expect(page.locator("#trial")).to_contain_text("Fires")
    assert not world.index.exists()


def test_what_was_typed_in_a_card_outlasts_a_pin_and_a_change_made_meanwhile(memory, page):
    card = saved(memory, "Deploys go through Jenkins.")
    open_page(page, f"/memories/card?id={card.id}")
    page.get_by_label("Text").fill("Deploys go through Drone.")
    page.get_by_role("button", name="Pin").click()
    expect(page.locator(".draft")).to_contain_text("not saved yet")
    expect(page.get_by_label("Text")).to_have_value("Deploys go through Drone.")
    assert memory.card(card.id).content == card.content

    changes.edit(memory, card.id, {"content": "Deploys go through Argo.", "details": "Theirs."})
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="keep what I typed").click()
    expect(page.locator(".draft")).to_contain_text("made meanwhile: “Deploys go through Argo.”")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_have_text("Saved.")
    expect(page.locator(".draft")).to_have_count(0)
    assert (memory.card(card.id).content, memory.card(card.id).details) == ("Deploys go through Drone.", "Theirs.")


def test_a_rule_removed_meanwhile_can_be_saved_anew(world, page):
    world.rules(FORCE)
    open_rule(page, "git push --force")
    page.get_by_label("Lesson").fill("Typed here.")
    world.rules(row("zebra"))
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Save mine as a new rule").click()
    expect(page.get_by_role("status")).to_contain_text("Saved")
    assert "Typed here." in note_in(world.bash("git push -f"))


def test_edits_to_a_proposal_outlast_another_and_are_checked(world, page):
    for session in ("s1", "s2"):
        failures = [bash(f"{name} up --env prod", "Error: unknown flag: --env", failed=True) for name in ("aa", "bb")]
        session_file(world, session, failures[0], bash("aa up --profile prod"), failures[1], bash("bb up --stage prod"))
    world.cli("learn")
    open_page(page, "/review")
    first, second = (page.locator("form.panel").filter(has_text=f"{name} up") for name in ("aa", "bb"))
    first.get_by_text("Edit before accepting").click()
    first.get_by_label("Lesson").fill("My own words.")
    first.get_by_label("Pattern").fill("")
    first.get_by_label("Pattern").press("Enter")
    second.get_by_role("button", name="Reject").click()
    expect(page.get_by_role("status")).to_contain_text("Rejected")
    expect(first.get_by_label("Lesson")).to_have_value("My own words.")
    first.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("alert")).to_contain_text("the pattern is empty")
    first.get_by_label("Pattern").fill("*")
    first.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("status")).to_contain_text("Accepted")
    expect(page.get_by_role("note").first).to_contain_text("runs in almost every session")
    assert "My own words." in world.index.read_text()
    page.get_by_text("Rejected (1)").click()
    page.get_by_role("button", name="Undo").click()
    expect(second.get_by_role("button", name="Accept")).to_be_visible()


def test_on_a_phone_no_page_scrolls_sideways_or_breaks_a_word(world, memory, page):
    world.rules(row("git push --force", "Unquestionably use a lease.", "command", id="a"))
    world.bash("git push -f")
    card = saved(memory, "Unquestionably, deploys go through Jenkins.")
    page.set_viewport_size({"width": 360, "height": 700})
    ids = {"/rules/edit": "a", "/memories/card": card.id, "/sessions/one": "s1"}
    for path in PAGES:
        open_page(page, f"{path}?id={ids.get(path, '')}")
        assert (page.evaluate("document.documentElement.scrollWidth"), page.evaluate(BROKEN_WORDS)) == (360, []), path
