"""Sentence vectors from an ONNX model. A text is encoded once, and its vector kept on disk."""

from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from kg.errors import InputError, NotFoundError
from kg.formats.files import File, cache_folder
from kg.graph.cache import Cache, fingerprint, read_entry, write_entry
from kg.progress import working
from kg.release.checksums import sha256

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# The first that a model has is used. Eight-bit weights are the fastest on a processor.
WEIGHTS = "onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx"
TOKENIZER = "tokenizer.json"
MAX_TOKENS = 64
BATCH = 32
# An interrupted run loses at most so many vectors.
SAVED_EVERY = 4096


class Encoder:
    """`model` is a folder, or a name on the Hugging Face hub."""

    def __init__(self, model: File, cache: Cache) -> None:
        if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
            raise InputError("Embeddings need an extra: pip install 'ontoloom[embeddings]'.")
        self._model = model
        self._weights, self._tokens = _find(model, WEIGHTS), _find(model, [TOKENIZER])
        key = "vectors", sha256(self._weights), sha256(self._tokens), MAX_TOKENS
        # Files are compared without a store, and their vectors must outlast the run as well.
        shared = cache_folder() / "vectors" / fingerprint(key)
        self._folder = cache.workspace(key) if cache.folder else shared

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """A row of length 1 for each text. There must be a text."""
        known = self._known
        # Texts of like length make a batch with little padding.
        new = sorted(set(texts) - known.keys(), key=lambda text: (len(text), text))
        with working("Encoding", len(new)) as advance:
            for start in range(0, len(new), SAVED_EVERY):
                part, blocks = new[start : start + SAVED_EVERY], []
                for first in range(0, len(part), BATCH):
                    blocks.append(self._encode(part[first : first + BATCH]))
                    advance(len(blocks[-1]))
                found = np.concatenate(blocks).astype(np.float16)
                self._folder.mkdir(parents=True, exist_ok=True)
                entry = self._folder / f"{fingerprint(part)}.npz"
                write_entry({"texts": part, "vectors": found}, entry)
                known.update(zip(part, found, strict=True))
        return np.array([known[text] for text in texts], dtype=np.float32)

    @cached_property
    def _known(self) -> dict[str, np.ndarray]:
        entries = filter(None, map(read_entry, sorted(self._folder.glob("*.npz"))))
        return {t: v for e in entries for t, v in zip(e["texts"], e["vectors"], strict=True)}

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Padding, Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            tokenizer = Tokenizer.from_file(str(self._tokens))
            session = onnxruntime.InferenceSession(
                str(self._weights), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # Neither library has a narrower class for a damaged file.
            raise InputError(f"{self._model} is not a model that can be read: {error}") from error
        tokenizer.truncation, tokenizer.padding = Truncation(MAX_TOKENS), Padding()
        return tokenizer.compile(), session

    def _encode(self, texts: list[str]) -> np.ndarray:
        """The mean of the tokens' vectors, as sentence-transformers pools them."""
        tokenizer, session = self._loaded
        encoded = tokenizer.encode_batch(texts)
        ids = np.array([each.ids for each in encoded], dtype=np.int64)
        mask = np.array([each.attention_mask for each in encoded], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens = session.run(None, {each.name: given[each.name] for each in session.get_inputs()})
        sums = np.einsum("btd,bt->bd", tokens[0], mask.astype(np.float32))
        return sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)


def _find(model: File, names: Sequence[str]) -> Path:
    """The first of some files that the model has. The hub is asked only for what is not here."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError

    if Path(model).is_dir():
        if found := next(filter(Path.is_file, (Path(model, name) for name in names)), None):
            return found
        raise NotFoundError(f"The folder {model} has no {' or '.join(names)}.")
    for is_offline in True, False:
        for name in names:
            try:
                return Path(hf_hub_download(str(model), name, local_files_only=is_offline))
            except (EntryNotFoundError, HfHubHTTPError, HFValidationError):
                continue
    raise NotFoundError(
        f"{model} is no folder, and the Hugging Face hub gave no {' or '.join(names)} for it. "
        "Check the name and the connection, or give a folder with an ONNX model."
    )
