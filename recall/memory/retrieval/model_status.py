"""Whether search by meaning works, and if not, what to do about it."""

from collections.abc import Callable
from typing import NamedTuple

from recall.memory.embedding.loading import Embedder
from recall.memory.embedding.model_files import ModelUnavailableError
from recall.memory.handle import Memory
from recall.memory.store.selection import EVERYTHING

_STEP_SECONDS = 1
_MOST_STALLS = 10


class ModelStatus(NamedTuple):
    model: str
    phase: str
    """`ready`, `re-indexing`, or why the model is unavailable."""
    embedded: int
    cards: int
    hint: str = ""


def model_status(memory: Memory) -> ModelStatus:
    model, cards = memory.config.model, memory.store.count(EVERYTHING)
    try:
        embedded = memory.store.count_vectors(memory.load_model(model).name)
    except ModelUnavailableError as error:
        return ModelStatus(model, error.phase, 0, cards, str(error))
    if embedded < cards:
        return ModelStatus(model, "re-indexing", embedded, cards, "`recall model fetch` embeds the rest now")
    return ModelStatus(model, "ready", embedded, cards)


def embed_all(memory: Memory, embedder: Embedder, on_progress: Callable[[int], None]) -> None:
    """Embed the cards that lack a vector, telling `on_progress` each number done, until the store takes no more."""
    from recall.memory.retrieval.vectors import embed_missing, missing

    left, stalls = missing(memory.store, embedder), 0
    while left and stalls < _MOST_STALLS:
        before, left = left, embed_missing(memory.store, embedder, _STEP_SECONDS)
        stalls = 0 if left < before else stalls + 1
        on_progress(max(0, before - left))
