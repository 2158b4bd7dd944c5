import pytest

from recall.memory.write.transient import why_temporary


@pytest.mark.parametrize(
    "text",
    [
        "currently editing main.py",
        "Tests passing now.",
        "All 42 tests are green again!",
        "I’m looking into the login bug",
        "Right now I am debugging the parser.",
        "Working on the invoice page at the moment",
        "Let me check the logs",
        "Just ran the linter. Build is green.",
        "OK, done.",
        "User is currently editing main.py, tests are now passing after the fix",
        "I'm going to run the tests next",
        "DRAFT: we should always shard by tenant",
        "[wip] notes on caching",
        "Notes on caching (draft)",
    ],
)
def test_a_note_about_the_moment_is_temporary(text):
    assert why_temporary(text)


@pytest.mark.parametrize(
    "text",
    [
        "We currently use Postgres 15.",
        "The API now returns 404 for deleted users.",
        "Tests pass only with TZ=UTC.",
        "Tests fail on Windows.",
        "Currently writing to the legacy table is disabled.",
        "Let me write the commit messages myself.",
        "Just ran into a hang with xdist on two cores.",
        "I am writing in British English.",
        "Tests passing now: the fix was to pin urllib3 below 2.",
        "Currently debugging the parser. The lexer drops a trailing newline.",
        "Editing generated files is pointless now",
        "Draft, sent and paid are the three invoice states",
        "Prefix unfinished PR titles with [WIP]",
        "[WIP] in a title skips the review bot.",
        "Draft pull requests skip CI.",
        "Temp files go in .cache/tmp.",
        "TODO: move the cron jobs to the scheduler.",
        "Let me know before you push.",
        "Working on Windows requires WSL.",
        "I'm working on a Mac with an M2 chip.",
        "数据库端口是 5432",
    ],
)
def test_a_fact_is_kept_whatever_its_words(text):
    assert why_temporary(text) == ""
