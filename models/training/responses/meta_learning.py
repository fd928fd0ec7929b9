"""Meta-learning for response selection, with second-order gradients.

The inner loop fits a domain's reply classifier to a few dialogues. The outer loop trains the
encoders, the inner loop's initialisation and step sizes, and the deferral model.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from pliant.models.embeddings import Vectors, Weights
from pliant.models.responses.histories import UNLABELLED, Histories
from pliant.models.responses.network import (
    ReplyClassifier,
    deferral_logits,
    encode_histories,
    encode_replies,
    reply_logits,
    unit,
)
from pliant.models.training.optimizer import Checkpointer, Tensors, TrainingLoop, as_tensors
from pliant.models.training.responses.losses import MARGIN, deferral_loss, margin_loss

STEPS = 800
_QUERY_DIALOGUES = 16
_DROPOUT = 0.4
_PREVIOUS_REPLY_DROPOUT = 0.05
_MISSING_REPLY_RATE = 0.3
_HALF_STEP_TURNS = 40  # with this many labelled turns, the inner steps are halved


class DomainData(NamedTuple):
    replies: Vectors  # (replies, width) the library's embeddings
    turns: Histories


class TrainingConfig(NamedTuple):
    shots: tuple[int, ...]
    """The numbers of support dialogues. Each step draws one of them."""
    learning_rate: float
    frozen_prefixes: tuple[str, ...] = ()


META_TRAINING = TrainingConfig((0, 1, 1, 2, 5, 5, 10, 10, 20), 0.003)


class DomainEpisode(NamedTuple):
    replies: Tensor
    turns: Histories
    is_support: Tensor  # (turns,) the other turns are the query set
    generator: torch.Generator


def to_torch(turns: Histories) -> Histories:
    return Histories(*map(torch.from_numpy, turns))


def fit_classifier(
    weights: Tensors, priors: Tensor, states: Tensor, labels: Tensor
) -> ReplyClassifier:
    """Initialise each reply from its prior and its examples, and descend the margin loss.

    The gradient is written out by hand, so that the outer loop can differentiate it cheaply.
    """
    one_hot = (labels[:, None] == torch.arange(len(priors))).float()
    examples, is_labelled = one_hot.sum(0), one_hot.sum(1, keepdim=True)
    scale, (prior_mix, example_mix) = weights["log_scale"].exp(), weights["log_mix"].exp()
    pooled = one_hot.T @ states / (1 + examples[:, None]).sqrt()
    biases = torch.stack([examples.log1p(), (examples == 0).float()], -1) @ weights["bias"]
    classifier = ReplyClassifier(unit(prior_mix * priors + example_mix * pooled), biases, examples)
    damping = 1 / (1 + examples.sum() / _HALF_STEP_TURNS)
    for step, bias_step in weights["log_steps"].exp() * damping:
        logits = reply_logits(weights, states, classifier, torch) - scale * MARGIN * one_hot
        errors = logits.softmax(-1) * is_labelled - one_hot
        directions = unit(classifier.directions - step * scale * errors.T @ states)
        biases = classifier.biases - bias_step * errors.sum(0)
        classifier = ReplyClassifier(directions, biases, examples)
    return classifier


def meta_train(
    initial: Weights,
    domains: Sequence[DomainData],
    steps: int,
    checkpointer: Checkpointer,
    seed: int = 0,
    config: TrainingConfig = META_TRAINING,
) -> Weights:
    """Run the outer loop, on one episode per step, and return the new weights."""
    weights = as_tensors(initial)
    names = [name for name in weights if not name.startswith(config.frozen_prefixes)]
    trainable = {name: weights[name].requires_grad_() for name in names}
    loop = TrainingLoop("replies", trainable, config.learning_rate, steps, checkpointer, {})
    for step in loop:
        _episode_loss(weights, draw_episode(domains, config.shots, [seed, step])).backward()  # type: ignore[no-untyped-call]
        loop.step()
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def draw_episode(
    domains: Sequence[DomainData], shots: Sequence[int], seed: Sequence[int]
) -> DomainEpisode:
    """Draw dialogues of one domain, with dropout on the embeddings and on previous replies."""
    rng = np.random.default_rng(seed)
    generator = torch.Generator().manual_seed(int(rng.integers(2**62)))
    replies, turns = domains[int(rng.integers(len(domains)))]
    dialogues = rng.permutation(np.unique(turns.dialogue[turns.labels != UNLABELLED]))
    support = dialogues[: min(rng.choice(shots), len(dialogues) // 2)]
    turns = turns.select(dialogues[: len(support) + _QUERY_DIALOGUES])

    def dropout(vectors: Vectors) -> Vectors:
        return vectors * (rng.random(vectors.shape, np.float32) > _DROPOUT) / (1 - _DROPOUT)

    if len(replies) > 1 and rng.random() < _MISSING_REPLY_RATE:
        replies, turns = _without_reply(replies, turns, int(rng.integers(len(replies))))
    is_free_text = rng.random(len(turns.previous)) < _PREVIOUS_REPLY_DROPOUT  # as from staff
    previous = np.where(is_free_text, len(replies), turns.previous)
    turns = turns._replace(utterances=dropout(turns.utterances), previous=previous)
    is_support = torch.tensor(np.isin(turns.dialogue, support))
    return DomainEpisode(torch.tensor(dropout(replies)), to_torch(turns), is_support, generator)


def _without_reply(replies: Vectors, turns: Histories, removed: int) -> DomainData:
    """Remove a reply from the library, so that the deferral model sees turns that nothing fits."""

    def reindex(indices: np.typing.NDArray[np.int64]) -> np.typing.NDArray[np.int64]:
        return np.where(indices == removed, len(replies) - 1, indices - (indices > removed))

    turns = turns._replace(previous=reindex(turns.previous), labels=reindex(turns.labels))
    return DomainData(np.delete(replies, removed, 0), turns)


def _episode_loss(weights: Tensors, episode: DomainEpisode) -> Tensor:
    replies, turns, is_support, generator = episode
    states = encode_histories(weights, turns, replies, torch)
    priors = encode_replies(weights, replies, torch)
    classifier = fit_classifier(weights, priors, states[is_support], turns.labels[is_support])
    is_query = ~is_support & (turns.labels != UNLABELLED)
    states, labels = states[is_query], turns.labels[is_query]
    logits = reply_logits(weights, states, classifier, torch)
    selector_loss = margin_loss(logits, labels, weights["log_scale"].exp()) / len(labels)
    # Detach the inputs, or the selector would learn to make errors that are easy to predict.
    detached = ReplyClassifier(*(tensor.detach() for tensor in classifier))
    scores = deferral_logits(weights, states.detach(), logits.detach(), detached, torch)
    return selector_loss + deferral_loss(scores, logits.argmax(-1) != labels, generator)
