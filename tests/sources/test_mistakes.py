import pytest

from recall.build import build
from recall.project.layout import Project
from tests.world import note_in, row, write

LOG = """\
# Mistakes

<!--
## 2030-01-01
### 09:00 — Template symptom placeholder
-->

## 2026-03-02

### 14:05 — Alembic migration dropped the `invoices` column

**Fix:** read the generated file first.

```sh
### 15:00 — commented zebra quagga
alembic upgrade --sql
```

### 16:00 — It failed again

## Notes

### Undated zebra quagga
"""


def rules_from(world, text):
    write(world.project / "reports/mistakes.md", text)
    return [placed.rule for placed in build(Project(str(world.project))).rules]


@pytest.mark.parametrize(
    "saved",
    [LOG, LOG.replace("\n", "\r\n").encode("utf-16"), LOG.replace("### ", "###\xa0").encode("cp1252")],
    ids=["clean", "utf-16", "cp1252"],
)
def test_an_entry_becomes_a_keywords_rule(world, saved):
    (rule,) = rules_from(world, saved)
    assert (rule.pattern, rule.on) == ("alembic migration dropped invoices column", "keywords")
    assert (rule.kind, rule.source, rule.mode) == ("mistake", "reports/mistakes.md:10", "note")
    assert rule.rule.startswith("Alembic migration dropped the `invoices` column — Fix: read the generated file first.")


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("count", [None, 3, 0])
def test_the_most_recent_in_either_order(world, direction, count):
    if count is not None:
        world.config(f"recent_mistakes: {count}")
    text = ""
    for day in range(10, 17)[::direction]:
        text += f"## 2026-01-{day}\n" + "".join(
            f"### {hour}:00 - zebra{day}x{hour} quagga\n" for hour in (9, 11)[::direction]
        )
    expected = [f"zebra{day}x{hour} quagga" for day in range(16, 9, -1) for hour in (11, 9)]
    assert [rule.pattern for rule in rules_from(world, text)] == expected[: 10 if count is None else count]


def test_a_long_body_is_cut_to_its_fix(world):
    (rule,) = rules_from(world, "## 2026-01-01\n### 10:00 — zebra quagga\n" + "Story. " * 200 + "\n#### Fix\nDo this.")
    assert rule.rule == "zebra quagga — Fix: Do this."


def test_each_build_pulls_them_fresh_and_a_moved_entry_stays_spent(world):
    world.rules(row("other"))
    world.start()
    write(world.project / "reports/mistakes.md", LOG)
    world.start("resume")
    assert world.bash("alembic current") == {}
    assert world.edit("reports/mistakes.md", "", LOG) == {}
    assert "possibly related" in note_in(world.bash("alembic revision -m 'invoice columns'"))
    write(world.project / "reports/mistakes.md", "\n\n" + LOG)
    world.cli("build")
    assert world.bash("alembic revision -m 'invoice columns'") == {}
    assert [(rule["on"], rule["source"]) for rule in world.cli_json("list")][1:] == [
        ("keywords", "reports/mistakes.md:12")
    ]
