import numpy as np
import pytest

from pliant.adapters.encoders.loading import ENGLISH, EncoderError, full_name
from pliant.adapters.encoders.static import load_static
from pliant.models.embeddings import unit


class SmallVocabulary:
    """The real model on a few words: all 30,000 would take a minute."""

    def __init__(self, model, wanted):
        self.model = model
        self.wanted = {*model._tokenizer.encode(wanted).ids}

    def tokenizer_json(self):
        return self.model.tokenizer_json()

    def encode_tokens(self, tokens):
        vectors = np.zeros((len(tokens), self.model.width), np.float32)
        if indices := [n for n, ids in enumerate(tokens) if ids[1] in self.wanted]:
            vectors[indices] = self.model.encode_tokens([tokens[n] for n in indices])
        return vectors


def test_a_static_encoder_keeps_its_model_s_synonyms_and_is_distilled_once(
    english, monkeypatch, tmp_path
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    teacher = SmallVocabulary(english, "price cost weight")
    load_static("static:small", lambda: teacher)
    static = load_static("static:small", lambda: pytest.fail("distilled again"))
    price, cost, weight, nothing = unit(static.encode(["price", "cost", "weight", ""]))
    assert price @ cost > price @ weight + 0.2
    assert not nothing.any()


def test_the_setting_names_the_model_to_distil():
    assert full_name("static") == full_name("static:english") == f"static:{ENGLISH}"
    with pytest.raises(EncoderError, match="no model to distil"):
        full_name("static:ngram")
