"""Scores how natural an utterance is, by its perplexity under a causal language model."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch.nn.functional import cross_entropy
from transformers import AutoModelForCausalLM, AutoTokenizer

from pliant.adapters.encoders.transformers_loader import loading

_MAX_TOKENS = 64
_BATCH_SIZE = 32


class LanguageModel:
    """A Hugging Face model, with a cache of every text that it has scored."""

    def __init__(self, name: str) -> None:
        with loading(name):
            self._tokenizer = AutoTokenizer.from_pretrained(name)
            self._model = AutoModelForCausalLM.from_pretrained(
                name, use_safetensors=True, dtype=torch.float32
            )
            begin, end = self._tokenizer.bos_token_id, self._tokenizer.eos_token_id
            self._start = end if begin is None else begin
            if self._start is None:
                raise ValueError("it is no causal language model, such as GPT-2")
        self._cache: dict[str, float] = {}

    @torch.inference_mode()
    def perplexities(self, texts: Sequence[str]) -> list[float]:
        by_length = defaultdict(list)  # so that nothing is padded
        for text in dict.fromkeys(texts):
            if text not in self._cache:
                tokens = self._tokens(text)
                by_length[len(tokens)].append((text, tokens))
        for same_length in by_length.values():
            for first in range(0, len(same_length), _BATCH_SIZE):
                batch_texts, batch_tokens = zip(
                    *same_length[first : first + _BATCH_SIZE], strict=True
                )
                ids = torch.tensor(batch_tokens)
                logits = self._model(ids[:, :-1], use_cache=False).logits
                losses = cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten(), reduction="none")
                found = losses.view(len(ids), -1).mean(dim=1).exp()
                self._cache.update(zip(batch_texts, found.tolist(), strict=True))
        return [self._cache[text] for text in texts]

    def _tokens(self, text: str) -> list[int]:
        """Return the token ids after a start token, so that the first word is scored too."""
        tokens = self._tokenizer.encode(text[:1].upper() + text[1:], add_special_tokens=False)
        return [self._start, *tokens[:_MAX_TOKENS]]
