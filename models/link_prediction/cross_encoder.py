"""A BERT-family encoder that reads a candidate fact with its paths, and says whether it is true."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from pliant.models.link_prediction.verbalization import FactText
from pliant.models.training.optimizer import Checkpointer, Tensors, TrainingLoop

_MAX_TOKENS = 72
_BATCH = 32
_LEARNING_RATE = 1e-4


class CrossEncoder(nn.Module):
    """Wraps a model and a tokenizer from `transformers`. The word embeddings are frozen."""

    def __init__(self, model: Any, tokenizer: Any, use_bfloat16: bool) -> None:
        super().__init__()
        self.model, self._tokenizer, self._use_bfloat16 = model, tokenizer, use_bfloat16
        self.width = 2 * model.config.hidden_size
        self.verdict = nn.Linear(self.width, 2, device=model.device)  # a stored tensor name
        model.get_input_embeddings().requires_grad_(False)

    def trainable(self) -> Tensors:
        return {name: tensor for name, tensor in self.named_parameters() if tensor.requires_grad}

    def forward(self, texts: Sequence[FactText]) -> tuple[Tensor, Tensor]:
        """Return the mean- and max-pooled tokens, (texts, width), and the logits of "true"."""
        separator = f" {self._tokenizer.sep_token} "
        tokens = self._tokenizer(
            [text.fact for text in texts],
            [separator.join(text.paths) for text in texts],
            padding=True,
            truncation=True,
            max_length=_MAX_TOKENS,
            return_tensors="pt",
        ).to(self.model.device)
        with torch.autocast(self.model.device.type, torch.bfloat16, self._use_bfloat16):
            states = self.model(**tokens).last_hidden_state.float()
        is_token = tokens["attention_mask"][..., None].bool()
        mean = (states * is_token).sum(1) / is_token.sum(1)
        pooled = torch.cat([mean, states.masked_fill(~is_token, -1e4).amax(1) / 3], -1)
        false, true = self.verdict(pooled).T
        return pooled.cpu(), (true - false).cpu()

    @torch.no_grad()
    def predict(self, texts: Sequence[FactText]) -> tuple[Tensor, Tensor]:
        """Run `forward` in batches."""
        self.eval()
        pooled, logits = torch.zeros(len(texts), self.width), torch.zeros(len(texts))
        for batch in _batches_by_length(texts):
            pooled[batch], logits[batch] = self([texts[n] for n in batch])
        return pooled, logits


def fine_tune(
    encoder: CrossEncoder, examples: Sequence[tuple[FactText, bool]], checkpointer: Checkpointer
) -> None:
    """Train for one epoch. Dropout is off, because in a single epoch it would only cost time."""
    batches = _batches_by_length([text for text, _ in examples], jitter=60)
    random.Random(0).shuffle(batches)
    parameters = encoder.eval().trainable()
    loop = TrainingLoop("scorer", parameters, _LEARNING_RATE, len(batches), checkpointer, {})
    for step in loop:
        texts, is_true = zip(*(examples[n] for n in batches[step]), strict=True)
        logits, labels = encoder(texts)[1], torch.tensor(is_true).float()
        nn.functional.binary_cross_entropy_with_logits(logits, labels).backward()  # type: ignore[no-untyped-call]
        loop.step()


def _batches_by_length(texts: Sequence[FactText], jitter: int = 0) -> list[list[int]]:
    rng = random.Random(0)
    lengths = [len(fact) + sum(map(len, paths)) + jitter * rng.random() for fact, paths in texts]
    order = sorted(range(len(texts)), key=lengths.__getitem__)
    return [order[first : first + _BATCH] for first in range(0, len(order), _BATCH)]
