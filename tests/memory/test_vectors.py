import os
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from recall.memory import changes, search
from recall.memory.card import Card
from recall.memory.embedding.model_files import locate
from recall.memory.retrieval import vectors
from recall.memory.retrieval.model_status import embed_all, model_status
from recall.memory.retrieval.vectors import nearest, packed
from recall.memory.store.selection import Selection
from recall.memory.store.sqlite import SqliteStore
from tests.memory.helpers import found, saved
from tests.models import DEFAULT_MODEL
from tests.world import write


def put(store, vector, **fields):
    card = Card("text", **fields)
    store.put(card)
    store.put_vectors("model", [(card.id, card.content, packed(np.float32(vector)))])
    return card.id


@pytest.mark.parametrize("projects", [["most"], ["few"], ["none"]])
def test_the_shortlist_gives_what_a_full_scan_would(memory, projects):
    rows = np.random.default_rng(1).standard_normal((300, 8), np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    with memory.writing():
        ids = [put(memory.store, row, project="most" if number % 20 else "few") for number, row in enumerate(rows)]
    selection = Selection(projects=projects)
    scores = {id: rows[ids.index(id)] @ rows[0] for id in memory.store.ids(selection)}
    cosines, lowest = nearest(memory.store, "model", rows[0], selection, 5, [])
    assert sorted(cosines, key=cosines.get)[-5:] == sorted(scores, key=scores.get)[-5:]
    assert lowest == pytest.approx(min(scores.values(), default=0), abs=1e-5)


def test_a_store_that_was_replaced_is_read_afresh(tmp_path):
    for size in (3, 1, 4):
        with closing(SqliteStore(str(tmp_path / "store.db"))) as store:
            ids = {put(store, [1, 0]) for _ in range(size)}
            assert set(nearest(store, "model", np.float32([1, 0]), Selection(), 9, []).of) == ids
        os.remove(tmp_path / "store.db")


def test_an_edit_and_a_deletion_hold_at_once_even_with_no_time_to_catch_up(memory, with_model):
    memory.catch_up_seconds = 0
    card = saved(memory, "Compiling takes twenty minutes.")
    assert found(memory, "slow build")
    changes.edit(memory, card.id, {"content": "Passwords are hashed with Argon2."})
    assert found(memory, "credential encryption") == ["Passwords are hashed with Argon2."]
    changes.delete(memory, card.id)
    assert found(memory, "credential encryption") == []


def test_a_new_model_embeds_again_and_resumes_where_it_stopped(memory, with_model, tmp_path, monkeypatch):
    for number in range(45):
        memory.store.put(Card(f"Shelf {number} holds spare cables."))
    assert search(memory, "wires").mode == "hybrid"
    files = locate(DEFAULT_MODEL)
    write(tmp_path / "other/model.onnx", Path(files.weights).read_bytes())
    write(tmp_path / "other/tokenizer.json", Path(files.tokenizer).read_bytes())
    memory.config, memory.catch_up_seconds = replace(memory.config, model=str(tmp_path / "other")), 0

    meanwhile = search(memory, "cables")
    assert (meanwhile.mode, len(meanwhile.hits)) == ("keyword", 10)
    assert "45 more cards" in meanwhile.hints[0]
    with monkeypatch.context() as patched:
        patched.setattr(vectors, "time", SimpleNamespace(monotonic=count().__next__))
        vectors.embed_missing(memory.store, memory.embedder(), seconds=2)
    assert model_status(memory)[1:4] == ("re-indexing", 32, 45)
    done = []
    embed_all(memory, memory.embedder(), done.append)
    assert (sum(done), model_status(memory).phase, search(memory, "wires").mode) == (13, "ready", "hybrid")


def test_sqlite_keeps_one_vector_a_card(tmp_path):
    with closing(SqliteStore(str(tmp_path / "store.db"))) as store:
        store.put_vectors("newer", [(put(store, [1, 0]), "text", packed(np.float32([0, 1])))])
        assert (store.count_vectors("model"), store.count_vectors("newer")) == (0, 1)
