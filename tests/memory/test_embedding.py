import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from recall.memory.embedding.loading import load_embedder
from recall.memory.embedding.model_files import ModelUnavailableError, cached_repository, locate
from tests.models import DEFAULT_MODEL
from tests.world import write


@pytest.fixture
def own_cache(with_model, tmp_path, monkeypatch):
    """A copy of the cached model that a test may damage."""
    shared = cached_repository(DEFAULT_MODEL)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
    shutil.copytree(shared, cached_repository(DEFAULT_MODEL), symlinks=True)
    return locate(DEFAULT_MODEL)


@pytest.fixture
def folder(with_model, tmp_path):
    files = locate(DEFAULT_MODEL)
    write(tmp_path / "mine/model.onnx", Path(files.weights).read_bytes())
    return write(tmp_path / "mine/tokenizer.json", Path(files.tokenizer).read_bytes()).parent


def failure_of(model):
    with pytest.raises(ModelUnavailableError) as caught:
        load_embedder(str(model))
    return caught.value


def test_like_meanings_get_like_vectors(with_model):
    texts = ["The build is slow.", "Compiling takes ages.", "Lunch is at noon.", "", "\ud800 数据库 " * 50_000]
    vectors = load_embedder(DEFAULT_MODEL).embed(texts)
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2


def test_a_vector_depends_on_neither_batch_nor_thread(with_model):
    embedder, texts = load_embedder(DEFAULT_MODEL), [f"note {'long ' * number}" for number in range(12)]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: embedder.embed([text])[0], texts))
    assert np.array_equal(embedder.embed(texts), alone)
    assert embedder.embed([]).shape == (0, 384)
    assert load_embedder(DEFAULT_MODEL) is embedder


def test_the_name_follows_the_files(folder):
    before = load_embedder(str(folder))
    write(folder / "1_Pooling/config.json", '{"pooling_mode_cls_token": true}')
    after = load_embedder(str(folder))
    assert after.name != before.name
    assert not np.allclose(after.embed(["a note"]), before.embed(["a note"]))


def test_one_flipped_byte_is_noticed(own_cache):
    with open(own_cache.weights, "r+b") as file:
        file.seek(5_000_000)
        byte = file.read(1)
        file.seek(-1, os.SEEK_CUR)
        file.write(bytes([byte[0] ^ 1]))
    failure = failure_of(DEFAULT_MODEL)
    assert failure.phase == "corrupted"
    assert "recall model fetch" in str(failure)


@pytest.mark.parametrize(("name", "size"), [("model.onnx", 1000), ("model.onnx", 0), ("tokenizer.json", 1000)])
def test_a_file_cut_short_is_corrupted(folder, name, size):
    os.truncate(folder / name, size)
    assert failure_of(folder).phase == "corrupted"


@pytest.mark.parametrize(
    ("model", "hint"), [(DEFAULT_MODEL, "recall model fetch"), ("/no/such", "tokenizer.json"), ("./here", "absolute")]
)
def test_an_absent_model_comes_with_a_hint(model, hint):
    failure = failure_of(model)
    assert failure.phase == "missing"
    assert hint in str(failure)


def test_a_download_counts_until_it_stalls():
    partial = write(Path(cached_repository(DEFAULT_MODEL), "blobs/abc.incomplete"), "half")
    assert failure_of(DEFAULT_MODEL).phase == "downloading"
    os.utime(partial, (0, 0))
    assert failure_of(DEFAULT_MODEL).phase == "missing"


def test_finding_no_model_imports_no_library(world):
    script = """if True:
        import sys
        from recall.memory.embedding.loading import ModelUnavailableError, load_embedder
        try:
            load_embedder("some/model")
        except ModelUnavailableError:
            print(sorted({"numpy", "onnxruntime", "tokenizers", "huggingface_hub"} & set(sys.modules)))
    """
    assert world.run([sys.executable, "-c", script]).stdout.strip() == b"[]"


def test_the_runtime_keeps_no_telemetry(world, with_model):
    script = f"from recall.memory.embedding.loading import load_embedder; load_embedder({DEFAULT_MODEL!r})"
    done = world.run([sys.executable, "-c", script], ORT_DISABLE_TELEMETRY=None, CI=None)
    assert (done.returncode, done.stderr, list(world.home.rglob("*"))) == (0, b"", [])


def test_an_older_snapshot_serves_when_main_has_moved_on(own_cache):
    write(Path(cached_repository(DEFAULT_MODEL), "refs/main"), "f" * 40)
    assert locate(DEFAULT_MODEL) == own_cache
