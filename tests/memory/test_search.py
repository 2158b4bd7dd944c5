import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.retrieval import pair_outcomes, recall_at
from recall.memory import changes, search
from recall.memory.browse import select
from recall.memory.card import Card
from recall.problems import RecallError
from tests.memory.helpers import found, saved
from tests.world import needs_data

AWKWARD = {
    "--dry-run": "Try the importer with --dry-run first.",
    "don't": "Don’t squash merge commits.",
    "src/app.py": "The entry point is src/app.py.",
    "C++": "The solver is written in C++ and needs a recent compiler to build.",
    "C#": "The desktop client is written in C# for now.",
    "pre-commit": "Install pre-commit after cloning.",
    "数据库": "生产数据库每晚备份。",
    '"': 'Wrap paths in " on Windows.',
    "AND": "Filters are joined with AND in the report builder's generated queries.",
    "-D": "Force a branch away with -D.",
    "-d": "Containers detach with -d.",
    "&&": "Chain steps with && in scripts.",
    "100%": "Aim for 100% on the parser.",
    "cafe": "The café network blocks SSH.",
    "timeout": "Avoid waitForTimeout in specs.",
    "deploying": "Deploys happen at noon.",
    "postgres": "We run PostgreSQL.",
}
DECOYS = ["A dry run and a commit.", "C is old, and so on and on.", "The app keeps py files in src.", "数量 库存"]


@pytest.fixture(params=["keyword", "hybrid"])
def mode(request):
    if request.param == "hybrid":
        request.getfixturevalue("with_model")
    return request.param


def test_awkward_queries_find_their_card_first(memory, mode):
    for content in [*AWKWARD.values(), *DECOYS]:
        saved(memory, content)
    assert {query: found(memory, query)[:1] for query in AWKWARD} == {query: [text] for query, text in AWKWARD.items()}
    assert search(memory, "solver").mode == mode


@settings(max_examples=40)
@given(
    query=st.text(st.sampled_from("\"'*^:(){}-+%_\\ \0a数\u0301\ud800"), max_size=8),
    word=st.sampled_from(["NEAR", "NOT"]),
)
def test_no_query_is_syntax(memory, query, word):
    saved(memory, "Quokkas are stored in the cellar.")
    assert found(memory, f"{query} {word} quokka {query}")[0] == "Quokkas are stored in the cellar."


@pytest.mark.parametrize(("query", "limit"), [(" ", 10), ("x" * 10_001, 10), ("x", 0), ("x", 1001)], ids=range(4))
def test_a_query_or_limit_out_of_range_is_refused(memory, query, limit):
    with pytest.raises(RecallError, match="from 1 to"):
        search(memory, query, limit=limit)


def test_other_projects_and_retired_cards_are_left_out_unless_asked(memory, mode):
    saved(memory, "Invoices are archived yearly.", project="other")
    changes.archive(memory, saved(memory, "Invoices are sent monthly.").id)
    assert found(memory, "invoices") == []
    assert found(memory, "invoices", select(memory, project="other")) == ["Invoices are archived yearly."]
    assert found(memory, "invoices", select(memory, statuses=["archived"])) == ["Invoices are sent monthly."]


def test_the_knowledge_base_comes_in_when_the_best_card_is_weak(memory, mode):
    saved(memory, "The gateway retries twice.")
    memory.store.put(Card("Gateway certificates renew through ACME.", tier="knowledge"))
    assert found(memory, "gateway retries") == ["The gateway retries twice."]
    assert found(memory, "renew gateway certificates")[0] == "Gateway certificates renew through ACME."


def test_without_the_model_there_is_a_hint(memory):
    assert "recall model fetch" in search(memory, "anything").hints[0]


def test_the_model_finds_a_paraphrase_and_not_everything(memory, with_model):
    saved(memory, "Passwords are hashed with Argon2.")
    saved(memory, "Compiling takes twenty minutes on laptops.")
    assert found(memory, "slow build") == ["Compiling takes twenty minutes on laptops."]
    assert found(memory, "lentil soup") == []


@pytest.mark.sqlite_only
def test_a_card_with_only_common_words_is_found_when_rarer_ones_are_out_of_scope(memory):
    with memory.writing():
        for number in range(1200):
            memory.store.put(Card("rare common" if number < 1100 else "common", project="other"))
    ours = saved(memory, "A common thing.")
    assert list(memory.store.keyword_hits(["rare", "common"], memory.scope(), 10)) == [ours.id]


def test_recall_on_the_labelled_set(memory, mode):
    assert recall_at(memory, (10,))[10] >= {"keyword": 0.58, "hybrid": 0.83}[mode]


@needs_data
def test_contradictions_are_kept_and_flagged(memory, mode):
    outcomes = [outcome for outcome in pair_outcomes(memory) if outcome.relation == "contradiction"]
    assert {(outcome.is_lost, outcome.is_flagged) for outcome in outcomes} == {(False, True)}


def test_a_keyword_search_loads_no_heavy_library(world):
    loaded = world.run([sys.executable, "-X", "importtime", "-m", "recall", "search", "anything", "--json"])
    names = {line.rpartition("|")[2].strip() for line in loaded.stderr.decode().splitlines()}
    assert "recall.memory.retrieval.ranking" in names
    assert names & {"numpy", "onnxruntime", "huggingface_hub", "rich", "markdown_it", "mcp", "psycopg"} == set()


@pytest.mark.parametrize(
    "forms", [("알림", unicodedata.normalize("NFD", "알림")), ("ユーザー", "ﾕｰｻﾞｰ"), ("Grafana", "Ｇｒａｆａｎａ")]
)
@pytest.mark.parametrize("stored", [0, 1])
def test_each_form_of_a_letter_finds_the_others(memory, forms, stored):
    card = saved(memory, f"The {forms[stored]} page is slow.")
    assert found(memory, forms[1 - stored]) == [card.content]


@pytest.mark.parametrize("name", ["알림", "décisions", "निर्णय"])
def test_a_decomposed_category_is_the_composed_one(memory, name):
    assert saved(memory, "The page is slow.", category=unicodedata.normalize("NFD", name)).category == name
