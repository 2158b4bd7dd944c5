"""What only PostgreSQL has: its URL, its schema, its text search and pgvector."""

import random
import struct
import sys

import pytest

from bench.labelled import notes, questions
from recall.memory import search
from recall.memory.card import Card
from recall.memory.retrieval.query import search_terms
from recall.memory.store.base import StoreError
from recall.memory.store.postgres_url import without_password
from recall.memory.store.selection import EVERYTHING
from recall.problems import RecallError
from tests.memory.helpers import found, saved
from tests.memory.team.helpers import contents, memory_of
from tests.postgres_server import sql

pytestmark = pytest.mark.postgres_only
SECRET = "quokka"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        (f"postgres://mine:{SECRET}@db:5432/shop", "postgresql://mine@db:5432/shop"),
        (f"postgresql://db/shop?password={SECRET}&sslmode=require&user=mine", "postgresql://db/shop?user=mine"),
        (f"postgresql:///shop?host=/tmp/sockets&pass%77ord={SECRET}", "postgresql:///shop?host=/tmp/sockets"),
        (f"postgresql://mine:a:{SECRET}#@[::1]:1,other/shop", "postgresql://mine@[::1]:1,other/shop"),
    ],
)
def test_a_url_is_shown_without_its_password(url, shown):
    assert without_password(url) == shown


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        (f"postgresql://mine:a@{SECRET}@127.0.0.1:PORT/db", "%40"),
        (f"postgresql://mine:{SECRET}/a@127.0.0.1:PORT/db", "%2F"),
        (f"postgresql://mine:{SECRET}%zz@127.0.0.1:PORT/db", "%25"),
        (f"postgresql://127.0.0.1:PORT/db?password=a&{SECRET}", "its parameters"),
        (f"postgresql://mine:{SECRET}/db", "port"),
        (f"host=127.0.0.1 password={SECRET}", "not of the form"),
        (f"mysql://mine:{SECRET}@127.0.0.1:PORT/db", "not of the form"),
        (f"postgresql://team:{SECRET}@127.0.0.1:PORT/postgres", "password authentication failed"),
    ],
)
def test_a_bad_url_is_explained_and_not_repeated(world, postgres, url, cause):
    with (
        pytest.raises(RecallError, match=cause) as error,
        memory_of(world, url.replace("PORT", str(postgres.port))) as bad,
    ):
        contents(bad.store)
    assert SECRET not in str(error.getrepr(style="native")).replace("{SECRET}", "")


def test_without_the_driver_the_extra_is_named(world, store_url):
    program = "import sys; sys.modules['psycopg'] = None; from recall.cli import main; main()"
    for url, status, message in (
        (store_url, 1, "extra [postgres]"),
        ("", 0, "memory.db"),
    ):
        done = world.run([sys.executable, "-c", program, "store", "status"], RECALL_STORE_URL=url)
        assert (done.returncode, message.encode() in done.stdout + done.stderr) == (status, True)


def test_only_the_users_own_config_chooses_the_server(world, store_url):
    world.config(f"store_url: {store_url}")
    with memory_of(world, "") as memory:
        assert memory.store.backend == "sqlite"
    world.config(f"store_url: {store_url}", user=True)
    with memory_of(world, "") as memory:
        assert memory.store.backend == "postgres"


def test_a_newer_schema_is_read_only(memory, store_url):
    card = saved(memory, "Alpha is first.")
    sql(store_url, "UPDATE recall.schema_version SET version = 99")
    with pytest.raises(StoreError, match="newer recall"):
        saved(memory, "Beta comes after.")
    assert found(memory, "alpha") == [card.content]


def test_a_connection_keeps_no_trace_of_its_member(memory):
    """Behind a pooler, its next transaction may be a teammate's."""
    saved(memory, "Call me Skipper.", personal=True)
    connection = memory.store.server._link._connection
    assert connection.execute("SELECT current_setting('recall.member')").fetchall() == [("",)]


def test_keywords_rank_as_on_sqlite(memory, world):
    with memory_of(world, "") as own:
        for store in (own.store, memory.store):
            with store.transaction():
                for note in notes():
                    store.put(Card(note.content, id=note.id))
        asked = [search_terms(question.text) for question in questions()]
        firsts = [[[*side.store.keyword_hits(terms, EVERYTHING, 1)] for side in (own, memory)] for terms in asked]
    assert sum(ours == theirs for ours, theirs in firsts) >= 0.9 * len(firsts)


def test_any_text_is_found_in_a_database_with_no_encoding(world, postgres):
    texts = {
        "数据库": "生产数据库每晚备份。",
        "СБОРКА": "Сборка идёт ночью.",
        "3e4f": "See 3e4f, and 50% of ?s.",
        "हिन्दी": "हिन्दी में",
    }
    with postgres.database("ENCODING SQL_ASCII") as url, memory_of(world, url) as memory:
        for content in texts.values():
            saved(memory, content)
        hits = {query: memory.store.keyword_hits(search_terms(query), EVERYTHING, 9) for query in texts}
        assert {query: [memory.card(id).content for id in ids] for query, ids in hits.items()} == {
            query: [content] for query, content in texts.items()
        }


def test_the_largest_card_fits(memory):
    chance = random.Random(1)
    long, label = (["".join(chr(chance.randrange(0x400, 0x9FFF)) for _ in range(n))] for n in (100_000, 1000))
    fields = dict.fromkeys(("details", "reasoning", "full_text"), long[0]) | {"evidence": long, "caveats": long}
    card = Card("Quokkas\0 bite.", claim_key=label[0], source_path=label[0], project=label[0][:500], **fields)
    memory.store.put(card)
    assert memory.card(card.id) == card
    assert list(memory.store.keyword_hits(["quokka"], EVERYTHING, 9)) == [card.id]


def test_pgvector_can_be_enabled_late_and_gives_exact_cosines(world, pgvector):
    rows = {"near": (0.6, 0.8, 0.0), "middling": (0.0, 1.0, 1e-42), "asked for": (0.1, -0.2, 0.97), "far": (-1, 0, 0)}
    asked = ("model", struct.pack("<3f", 1, 0, 0), EVERYTHING, 1, ["asked for"])
    with pgvector.database() as url:
        with memory_of(world, url):
            sql(url, "DROP EXTENSION vector CASCADE")
        with memory_of(world, url) as plain:
            for id, row in rows.items():
                plain.store.put(Card(id, id=id))
                plain.store.put_vectors("model", [(id, id, struct.pack("<3f", *row))])
            assert plain.store.cosines(*asked) is None
        sql(url, "CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
        with memory_of(world, url) as memory:
            assert memory.store.cosines(*asked) == pytest.approx({"near": 0.6, "asked for": 0.1, "far": -1})


def test_hybrid_search_is_the_same_with_and_without_pgvector(world, with_model, postgres, pgvector):
    answers = []
    for server in (postgres, pgvector):
        with server.database() as url, memory_of(world, url) as memory:
            for note in notes()[:12]:
                saved(memory, note.content)
            answer = search(memory, "which database do we use?")
            answers.append({hit.card.content: hit.score for hit in answer.hits})
            assert answer.mode == "hybrid"
            if server is pgvector:
                assert memory.store.server.has_pgvector
                with server.down():
                    assert search(memory, notes()[0].content).mode == "keyword"
    assert answers[0] == pytest.approx(answers[1], abs=1e-3)
