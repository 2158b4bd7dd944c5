"""Scratch stores for the memory suites."""

import os
import random
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from bench.labelled import notes
from recall.memory import open_memory
from recall.memory.embedding.loading import load_embedder
from recall.memory.embedding.model_files import ModelUnavailableError
from recall.memory.handle import Memory
from recall.project.config import Config
from recall.project.layout import Project

MODELS = Path(__file__).resolve().parents[1] / ".models"


@contextmanager
def scratch_memory(*, with_model: bool) -> Iterator[Memory]:
    """An empty store. Meanwhile this process and its children have a scratch home."""
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder, "project")
        subprocess.run(["git", "init", "--quiet", project], check=True)
        environment = {
            "HOME": folder,
            "USERPROFILE": folder,
            "RECALL_HOME": os.path.join(folder, ".recall"),
            "RECALL_STORE_URL": "",
            "CLAUDE_PROJECT_DIR": str(project),
            "HF_HUB_CACHE": str(MODELS / "hub") if with_model else folder,
        }
        with patch.dict(os.environ, environment), open_memory(Project(str(project))) as memory:
            yield memory


def modes() -> dict[str, bool]:
    """Each search mode that can be measured here, and whether it has the model."""
    with patch.dict(os.environ, HF_HUB_CACHE=str(MODELS / "hub")):
        try:
            load_embedder(Config().model)
        except ModelUnavailableError:
            print("Skipped: the figures with the model; run `make model`.")
            return {"keyword": False}
    return {"keyword": False, "hybrid": True}


def made_up_notes(seed: int) -> Iterator[str]:
    """Endless notes, each of three runs of words from the labelled ones, so that words are as common as there."""
    chance, texts = random.Random(seed), [note.content.split() for note in notes()]
    while True:
        runs = []
        for words in chance.sample(texts, 3):
            start, end = sorted(chance.sample(range(len(words) + 1), 2))
            runs += words[start:end]
        yield f"{' '.join(runs)} (ticket {chance.randrange(10**6)})"
