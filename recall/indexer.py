"""Loads the model and embeds cards in the background, so that no call waits for either."""

from collections.abc import Callable
from threading import Event, Thread

from recall.memory.embedding.loading import Embedder, load_embedder
from recall.memory.embedding.model_files import ModelUnavailableError
from recall.memory.handle import Memory, open_memory
from recall.memory.store.base import StoreError
from recall.memory.store.damage import DamagedStoreError
from recall.memory.store.selection import EVERYTHING
from recall.problems import RecallError
from recall.project.config import load_config
from recall.project.layout import Project
from recall.session import faults
from recall.text.json_data import JsonObject

_MEANWHILE = "search is by keyword meanwhile"
_LOADING = {"phase": "loading", "hint": f"the model is loading; {_MEANWHILE}"}
_ROUND_SECONDS = 0.5
_RETRY_SECONDS = 5


class Indexer:
    def __init__(self, project: Callable[[], Project]) -> None:
        self.report: JsonObject = _LOADING
        """The phase, with a hint unless it is `ready`."""
        self._project, self._woken = project, Event()
        self._loaded: dict[str, Embedder] = {}
        self._damage: DamagedStoreError | None = None

    def start(self) -> None:
        Thread(target=self._work, daemon=True).start()

    def wake(self) -> None:
        self._woken.set()

    def lend_to(self, memory: Memory) -> None:
        memory.load_model, memory.catch_up_seconds = self._model_if_loaded, 0

    def raise_unreported_damage(self) -> None:
        """Whoever opens a damaged store first sets it aside, and is the only one to be told."""
        damage, self._damage = self._damage, None
        if damage:
            raise damage

    def _model_if_loaded(self, name: str) -> Embedder:
        if model := self._loaded.get(name):
            return model
        raise ModelUnavailableError("missing", self.report.get("hint", _LOADING["hint"]))

    def _work(self) -> None:
        while True:
            self._woken.clear()
            self.report = self._catch_up()
            self._woken.wait(None if self.report["phase"] == "ready" else _RETRY_SECONDS)

    def _catch_up(self) -> JsonObject:
        try:
            model = self._load()
            while self._embed_some(model):
                model = self._load()
        except ModelUnavailableError as error:
            self._loaded = {}
            return {"phase": error.phase, "hint": str(error)}
        except (RecallError, OSError) as error:
            self._damage = error if isinstance(error, DamagedStoreError) else self._damage
            return {"phase": "waiting", "hint": f"cards are embedded once the store is back: {error}"}
        except Exception as error:
            return {"phase": "failed", "hint": f"embedding stopped ({faults.describe(error)}); {_MEANWHILE}"}
        return {"phase": "ready"}

    def _load(self) -> Embedder:
        name = load_config(self._project(), user_only=True)[0].model
        self._loaded = {name: load_embedder(name)}
        return self._loaded[name]

    def _embed_some(self, model: Embedder) -> bool:
        """Whether any card was still without a vector."""
        from recall.memory.retrieval.vectors import FEW, embed_missing, missing

        with open_memory(self._project()) as memory:
            if not (left := missing(memory.store, model)):
                return False
            if left > FEW:
                self.report = _progress(left, memory.store.count(EVERYTHING))
            if embed_missing(memory.store, model, _ROUND_SECONDS) == left:
                raise StoreError(f"{memory.store.place} is busy or cannot be written")
        return True


def _progress(left: int, total: int) -> JsonObject:
    hint = f"{total - left} of {total} cards are embedded; {_MEANWHILE}"
    return {"phase": "re-indexing", "progress": {"done": total - left, "total": total}, "hint": hint}
