"""A sentence-embedding model, run by ONNX Runtime."""

import hashlib
import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from recall.memory.embedding.model_files import ModelFiles, sha256_of

MAX_TOKENS = 256
MAX_CHARACTERS = MAX_TOKENS * 16
THREADS = 2  # Each holds about 10 MB for as long as the server lives.


class UnreadableModelError(Exception):
    pass


class OnnxEmbedder:
    def __init__(self, model: str, files: ModelFiles) -> None:
        digest = hashlib.sha256("".join(sha256_of(path) for path in files if path).encode()).hexdigest()
        self.name = f"{os.path.basename(os.path.normpath(model))}@{digest[:12]}"
        self._tokenizer = _tokenizer(files.tokenizer)
        self._session = _session(files.weights)
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._uses_first_token = _uses_first_token(files.pooling)
        self._width = len(self._vector("A model that cannot run should say so now."))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # One text a run: an int8 model scales by the range of its whole input, so a batch would sway each vector.
        if len(texts) < 2 * THREADS:
            rows = [self._vector(text) for text in texts]
        else:
            with ThreadPoolExecutor(THREADS) as pool:
                rows = list(pool.map(self._vector, texts))
        return np.array(rows, dtype=np.float32).reshape(len(texts), self._width)

    def _vector(self, text: str) -> NDArray[np.float32]:
        tokens = self._tokenizer.encode(text[:MAX_CHARACTERS].encode(errors="replace").decode())
        offered = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        inputs = {name: np.array([offered[name]], dtype=np.int64) for name in self._inputs}
        vector: NDArray[np.float32] = self._session.run(None, inputs)[0][0]
        if vector.ndim == 2:
            vector = vector[0] if self._uses_first_token else vector.mean(axis=0)
        return vector / (np.linalg.norm(vector) or np.float32(1))


def _tokenizer(path: str) -> CompiledTokenizer:
    try:
        tokenizer = Tokenizer.from_file(path)
        tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
        return tokenizer.compile()
    except Exception as error:  # The library names no narrower error for a bad file.
        raise UnreadableModelError("its tokenizer cannot be read") from error


def _session(path: str) -> Any:
    # Without this, the import alone makes a device id in the user's home and starts an uploader.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # noqa: TID251
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    # A plan is kept for each length of text, and ours all differ.
    options.enable_mem_pattern = False
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:
        if "protobuf" in str(error).lower() or not os.path.getsize(path):
            raise UnreadableModelError("its weights cannot be read") from error
        raise


def _uses_first_token(pooling: str) -> bool:
    if not pooling:
        return False
    with open(pooling, "rb") as file:
        return bool(json.load(file).get("pooling_mode_cls_token"))
