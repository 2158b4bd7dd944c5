"""The real embedding model, which `make model` downloads into .models/."""

import os

import pytest

from recall.memory.embedding.model_files import ModelUnavailableError, locate
from recall.project.config import Config
from tests.world import CLONE

MODELS = CLONE / ".models"
DEFAULT_MODEL = Config().model


@pytest.fixture
def with_model(world, monkeypatch):
    """The default model is there, for this process and for those that `world` starts."""
    monkeypatch.setenv("HF_HOME", str(MODELS))
    world.environment["HF_HOME"] = str(MODELS)
    try:
        locate(DEFAULT_MODEL)
    except ModelUnavailableError:
        give_up = pytest.fail if os.environ.get("RECALL_REQUIRE_MODEL") else pytest.skip
        give_up(f"{DEFAULT_MODEL} is not in .models/; run `make model`")
