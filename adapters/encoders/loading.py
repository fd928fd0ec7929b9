"""Loading the sentence encoder that the settings or a base model name."""

import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
import structlog

from pliant.adapters.encoders.static import Teacher, load_static
from pliant.models.embeddings import NGRAM, Encoder, NgramEncoder, Vectors
from pliant.models.errors import PliantError

ENGLISH = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
MULTILINGUAL = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)
STATIC = "static:"
ALIASES = {"english": ENGLISH, "multilingual": MULTILINGUAL, "static": STATIC + ENGLISH}

_MAX_TOKENS = 128
_BATCH = 64
_UNREADABLE_TEXTS_TO_WARN = 2

_logger = structlog.get_logger()


class EncoderError(PliantError):
    """An encoder cannot be downloaded or loaded."""


def full_name(setting: str) -> str:
    """Resolve the setting `encoder` to the name that a base model records. Nothing is loaded."""
    if setting.startswith(STATIC):
        teacher = full_name(setting.removeprefix(STATIC))
        if teacher.startswith(STATIC) or teacher == NGRAM:
            raise EncoderError(f"{setting} names no model to distil")
        return STATIC + teacher
    if setting not in (NGRAM, *ALIASES) and Path(setting).expanduser().is_dir():
        return str(Path(setting).expanduser().resolve())
    if setting.startswith((".", "/", "~")):
        raise EncoderError(f"the encoder's folder {setting} does not exist")
    if "/" not in setting and setting not in (NGRAM, *ALIASES):
        raise EncoderError(
            f"the encoder {setting} is not {', '.join((NGRAM, *ALIASES))}, a folder or owner/model"
        )
    return ALIASES.get(setting, setting)


@cache
def load_encoder(name: str) -> Encoder:
    """Load an encoder by its `full_name`, once for each process."""
    if name == NGRAM:
        return NgramEncoder()
    try:
        if name.startswith(STATIC):
            return load_static(name, partial(_load_model, name.removeprefix(STATIC)))
        return _load_model(name)
    except PliantError:
        raise
    except Exception as error:  # each library has errors of its own for a missing or broken model
        raise EncoderError(
            f"cannot load the encoder {name}: {cause_of(error)}. Without the model hub, set "
            "`encoder: ngram` or the path of a model's folder in the settings"
        ) from error


def cause_of(error: Exception) -> str:
    """Return the first line of a library's error, which may run to pages."""
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


def _load_model(name: str) -> Teacher:
    return OnnxEncoder(name) if name == ENGLISH else SentenceTransformerEncoder(name)


class _VocabularyCheck:
    """Warns, once, when much of what an encoder is given is outside its vocabulary."""

    def __init__(self, name: str, unknown_token: int | None) -> None:
        self._name = name
        self._unknown_token = unknown_token
        self._unreadable_texts = 0

    def watch(self, sentences: Iterable[Sequence[int]]) -> None:
        before = self._unreadable_texts
        for tokens in sentences:
            unknown = sum(token == self._unknown_token for token in tokens)
            if unknown > len(tokens) / 4:
                self._unreadable_texts += 1
        if before < _UNREADABLE_TEXTS_TO_WARN <= self._unreadable_texts:
            _logger.warning(
                "the encoder cannot read much of this text: set `encoder: multilingual` or "
                "`encoder: ngram`, and run `pliant train`",
                encoder=self._name,
            )


class OnnxEncoder:
    """Runs a transformer from the model hub without PyTorch, and mean-pools its token vectors."""

    def __init__(self, name: str) -> None:
        # Its telemetry would report to Microsoft, on a thread that hangs a forked process at exit.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        self.name = name
        repository, _, revision = name.partition("@")
        tokenizer, model = (
            hf_hub_download(repository, file, revision=revision)
            for file in ("tokenizer.json", "onnx/model.onnx")
        )
        self._tokenizer = Tokenizer.from_file(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._vocabulary_check = _VocabularyCheck(name, self._tokenizer.token_to_id("[UNK]"))
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self.width: int = self._session.get_outputs()[0].shape[-1]

    def encode(self, texts: Sequence[str]) -> Vectors:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        self._vocabulary_check.watch(tokens)
        return self.encode_tokens(tokens)

    def tokenizer_json(self) -> str:
        return str(self._tokenizer.to_str())

    def encode_tokens(self, tokens: Sequence[Sequence[int]]) -> Vectors:
        # Batching by length avoids padding, so a text's vector does not depend on its batch.
        by_length = defaultdict(list)
        for index, sentence in enumerate(tokens):
            by_length[len(sentence)].append(index)
        vectors = np.empty((len(tokens), self.width), np.float32)
        for indices in by_length.values():
            for first in range(0, len(indices), _BATCH):
                batch = indices[first : first + _BATCH]
                ids = np.array([tokens[index] for index in batch], np.int64)
                inputs = {
                    "input_ids": ids,
                    "attention_mask": np.ones_like(ids),
                    "token_type_ids": np.zeros_like(ids),
                }
                vectors[batch] = self._session.run(None, inputs)[0].mean(axis=1)
        return vectors


class SentenceTransformerEncoder:
    """Any sentence-transformers model: a folder, `owner/model` or `owner/model@revision`."""

    def __init__(self, name: str) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError:
            raise EncoderError(
                f"the encoder {name} needs the sentence-transformers package: "
                "install Pliant with its `encoders` extra"
            ) from None
        self.name = name
        self._lock = threading.Lock()
        location, _, revision = (name, "", "") if Path(name).is_dir() else name.partition("@")
        self._model = SentenceTransformer(
            location,
            revision=revision or None,
            device="cpu",
            model_kwargs={"use_safetensors": True},
        )
        unknown_token = getattr(self._model.tokenizer, "unk_token_id", None)
        self._vocabulary_check = _VocabularyCheck(name, unknown_token)
        self.width: int = self.encode(["width"]).shape[1]

    def encode(self, texts: Sequence[str]) -> Vectors:
        with self._lock:  # the tokenizer changes its own settings on each call
            self._vocabulary_check.watch(self._model.tokenizer(list(texts))["input_ids"])
            vectors = self._model.encode(list(texts), batch_size=_BATCH, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)

    def tokenizer_json(self) -> str:
        return str(self._model.tokenizer.backend_tokenizer.to_str())

    def encode_tokens(self, tokens: Sequence[Sequence[int]]) -> Vectors:
        padded = self._model.tokenizer.pad({"input_ids": list(tokens)}, return_tensors="pt")
        outputs = self._model.eval().requires_grad_(False)(dict(padded))
        return np.asarray(outputs["sentence_embedding"], dtype=np.float32)
