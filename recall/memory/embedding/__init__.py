"""Text to vectors, with a local ONNX model. The heavy libraries load only once a model is found."""

from recall.memory.embedding.loading import Embedder, fetch_model, load_embedder
from recall.memory.embedding.model_files import ModelUnavailableError

__all__ = ["Embedder", "ModelUnavailableError", "fetch_model", "load_embedder"]
