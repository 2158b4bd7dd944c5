import pytest
from hypothesis import given
from hypothesis import strategies as st

from recall.text.normal_form import normalised
from recall.text.similarity import differences, word_overlap


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Deploy on Tuesdays.", "  deploy  ON\ntuesdays!! "),
        ("Don’t run `make all`.", "don't run  `make all`"),
        ("Café opens at 9", "Cafe\u0301 opens at 9."),
        ("Use PostgreSQL.", "use postgresql"),
    ],
)
def test_case_spacing_and_end_punctuation_do_not_count(a, b):
    assert normalised(a) == normalised(b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Use git branch -d", "Use git branch -D"),
        ("Run `make Test`", "Run `make test`"),
        ("Split on `a  b`", "Split on `a b`"),
        ("Edit src/App.tsx", "Edit src/app.tsx"),
        ("Set http_proxy", "Set HTTP_PROXY"),
        ("Run git add .", "Run git add"),
        ("Run go test ./...", "Run go test ./"),
        ("We write C++", "We write C"),
        ("Wait 1.5 s", "Wait 15 s"),
    ],
)
def test_code_and_flags_count(a, b):
    assert normalised(a) != normalised(b)


@pytest.mark.parametrize(
    ("stored", "new"),
    [
        ("The proxy listens on port 8080.", "The proxy listens on port 8081."),
        ("Keep 7 backups for 30 days.", "Keep 30 backups for 7 days."),
        ("The importer is thread-safe.", "The importer isn't thread-safe."),
        ("Format the code with black.", "Format the code with ruff."),
        ("Delete branches with git branch -d.", "Delete branches with git branch -D."),
        ("Seed the database before migrating.", "Seed the database after migrating."),
        ("Use tox and never nox.", "Never use tox, use nox."),
        ("Backups are kept in the US region.", "Backups are kept in the EU region."),
        ("Reviewers must sign commits.", "Reviewers may sign commits."),
        ("The health check is served over HTTP.", "The health check is served over HTTPS."),
        ("The flush call is blocking.", "The flush call is non-blocking."),
        ("Pin the SDK to ^4.2.", "Pin the SDK to ~4.2."),
        ("Files are copied to the bastion.", "Files are copied from the bastion."),
        ("The client needs node >= 20.", "The client needs node < 20."),
        ("数据库端口是 5432", "数据库端口是 5433"),
    ],
)
def test_a_number_a_negation_or_a_replaced_word_conflicts(stored, new):
    assert differences(stored, new).conflicts
    assert word_overlap(stored, new) >= 0.75


@pytest.mark.parametrize(
    ("stored", "new"),
    [
        ("Never cache invoices.", "Do not cache the invoices."),
        ("The heap is 4 GB.", "The heap is 4GB."),
        ("The worker retries failed jobs.", "The worker will retry a failed job."),
    ],
)
def test_a_rewording_does_not_conflict(stored, new):
    assert differences(stored, new)[2:] == (False, False)
    assert word_overlap(stored, new) >= 0.9


def test_the_differing_words_are_listed():
    assert differences("Logs go to Loki on port 3100.", "Logs go to Splunk on port 8088.")[:2] == (
        ["loki", "3100"],
        ["splunk", "8088"],
    )


@pytest.mark.parametrize(
    ("stored", "new", "conflicts"),
    [
        ("The API polls the job queue.", "The job queue polls the API.", True),
        ("In staging, logs are verbose.", "Logs are verbose in staging.", False),
        ("We run Linux and macOS.", "We run macOS and Linux.", False),
    ],
)
def test_a_new_order_conflicts_only_if_roles_are_swapped(stored, new, conflicts):
    assert differences(stored, new) == ([], [], conflicts, True)


def test_one_shared_subject_is_not_enough():
    assert word_overlap("Nginx terminates TLS.", "Nginx logs rotate weekly.") < 0.75


@given(st.text(), st.text())
def test_any_text_can_be_compared(a, b):
    assert 0 <= word_overlap(a, b) == word_overlap(b, a) <= word_overlap(a, a) == 1
    assert differences(a, a) == ([], [], False, False)
