"""A BERT-family encoder that reads a candidate fact with its paths, and says whether it is true."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from pliant.models.link_prediction.verbalization import Sentence
from pliant.models.training.optimizer import Checkpointer, TrainingLoop

_MAX_TOKENS = 72
_BATCH = 32
_RATE = 1e-4


class Scorer(nn.Module):
    """`model` and `tokenizer` are from `transformers`. The word embeddings stay as they are."""

    def __init__(self, model: Any, tokenizer: Any, is_half_quick: bool) -> None:
        super().__init__()
        self.model, self._tokenizer, self._is_half_quick = model, tokenizer, is_half_quick
        self.width = 2 * model.config.hidden_size
        self.verdict = nn.Linear(self.width, 2, device=model.device)
        model.get_input_embeddings().requires_grad_(False)

    def learned(self) -> dict[str, Tensor]:
        return {name: each for name, each in self.named_parameters() if each.requires_grad}

    def forward(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        """The mean and the maximum over the tokens, and the logit of "true"."""
        separator = f" {self._tokenizer.sep_token} "
        tokens = self._tokenizer(
            [each.clause for each in sentences],
            [separator.join(each.paths) for each in sentences],
            padding=True,
            truncation=True,
            max_length=_MAX_TOKENS,
            return_tensors="pt",
        ).to(self.model.device)
        with torch.autocast(self.model.device.type, torch.bfloat16, self._is_half_quick):
            states = self.model(**tokens).last_hidden_state.float()
        is_token = tokens["attention_mask"][..., None].bool()
        mean = (states * is_token).sum(1) / is_token.sum(1)
        pooled = torch.cat([mean, states.masked_fill(~is_token, -1e4).amax(1) / 3], -1)
        false, true = self.verdict(pooled).T
        return pooled.cpu(), (true - false).cpu()

    @torch.no_grad()
    def read(self, sentences: Sequence[Sentence]) -> tuple[Tensor, Tensor]:
        """As `forward`, in batches of like lengths."""
        self.eval()
        pooled, logits = torch.zeros(len(sentences), self.width), torch.zeros(len(sentences))
        for batch in _batches(sentences):
            pooled[batch], logits[batch] = self([sentences[n] for n in batch])
        return pooled, logits


def fine_tune(
    scorer: Scorer, examples: Sequence[tuple[Sentence, bool]], checkpointer: Checkpointer
) -> None:
    """One pass, in which dropout would only cost time."""
    batches = _batches([sentence for sentence, _ in examples], blur=60)
    random.Random(0).shuffle(batches)
    descent = TrainingLoop("scorer", scorer.eval().learned(), _RATE, len(batches), checkpointer, {})
    for step in descent:
        sentences, truths = zip(*(examples[n] for n in batches[step]), strict=True)
        logits, truth = scorer(sentences)[1], torch.tensor(truths).float()
        nn.functional.binary_cross_entropy_with_logits(logits, truth).backward()  # type: ignore[no-untyped-call]
        descent.step()


def _batches(sentences: Sequence[Sentence], blur: int = 0) -> list[list[int]]:
    chance = random.Random(0)
    lengths = [
        len(clause) + sum(map(len, paths)) + blur * chance.random() for clause, paths in sentences
    ]
    order = sorted(range(len(sentences)), key=lengths.__getitem__)
    return [order[first : first + _BATCH] for first in range(0, len(order), _BATCH)]
