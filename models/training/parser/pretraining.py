"""Training the parser's network on questions about many graphs, by teacher forcing."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch.nn import functional

from pliant.models.nlu.actions import KEYWORDS, USED, Slot
from pliant.models.nlu.features import FIRST_DISTANCE, FLAGS, LINKS, PAIRS, REACH
from pliant.models.nlu.network import HEADS, Memory, Network, Scores
from pliant.models.training.parser.examples import UNTAGGED, Batch, widened
from pliant.models.training.parser.muon import Muon

Weights = dict[str, torch.Tensor]

_LINK_WIDTH = 16


class Plan(NamedTuple):
    """The size of the network, and how it is trained."""

    steps: int
    width: int = 128
    encoder_layers: int = 4
    decoder_blocks: int = 2
    learning_rate: float = 2.5e-3
    weight_decay: float = 0.1
    dropout: float = 0.1
    word_dropout: float = 0.06
    """How often a token's own vectors are hidden, so that only its matches are left."""
    label_dropout: float = 0.4
    """The same for the label of a type or a field. It keeps names from being memorised."""
    tag_weight: float = 0.3
    averaged_share: float = 0.03
    """The share of the steps over which the returned weights are averaged."""


def initial_weights(plan: Plan, vector_width: int, vocabulary_size: int) -> Weights:
    """Return random weights. Some attention heads begin by attending to nearby tokens."""
    width = plan.width

    def matrix(rows: int, columns: int, gain: float = 1.0) -> torch.Tensor:
        return torch.randn(rows, columns) * gain / math.sqrt(rows)

    def table(rows: int, columns: int = width, scale: float = 0.3) -> torch.Tensor:
        return torch.randn(rows, columns) * scale

    weights = {
        "vectors": table(vector_width, scale=0.7),
        "flags": table(FLAGS, scale=0.25),
        "words": table(vocabulary_size + 1, scale=0.1),
        "pairs": table(PAIRS, 2 * HEADS, scale=0.7),
        "links.in": table(LINKS, _LINK_WIDTH, scale=1.0).abs(),
        "links.bias": -torch.rand(_LINK_WIDTH) * 1.5,
        "links.attention": matrix(_LINK_WIDTH, 2 * HEADS).abs() * torch.rand(2 * HEADS) / 3,
        "links.pointer": matrix(_LINK_WIDTH, 1).abs() / 3,
        "keywords": table(KEYWORDS, scale=1.0),
        "keywords.out": table(KEYWORDS),
        "slots": table(len(Slot)),
        "slots.out": table(len(Slot)),
        "fits": matrix(width, 2 * USED, 0.1),
        "tags": matrix(width, 2, 0.1),
        "tags.bias": torch.full((2,), -2.0),
        "gru.in": matrix(width, 3 * width, 0.5),
        "gru.state": matrix(width, 3 * width, 0.5),
        "gru.bias": torch.zeros(3 * width),
    }
    weights |= {name: matrix(width, width) for name in ("actions", "pointers", "token_keys")}
    for head, distances in {0: [-1], 1: [1], HEADS: [-3, -2, -1, 1, 2, 3]}.items():
        for distance in distances:
            weights["pairs"][FIRST_DISTANCE + REACH + distance, head] += 4
    stacks = {"encoder": plan.encoder_layers, "decoder": plan.decoder_blocks}
    for stack, count in stacks.items():
        for name in (f"{stack}.{n}" for n in range(count)):
            if stack == "encoder":
                weights[f"{name}.qkv"] = matrix(width, 3 * width, 0.7)
            else:
                weights[f"{name}.q"] = matrix(width, width)
                weights[f"{name}.kv"] = matrix(width, 2 * width)
            weights[f"{name}.out"] = matrix(width, width, 0.4)
            weights[f"{name}.up"] = matrix(width, 2 * width)
            weights[f"{name}.bias"] = torch.zeros(2 * width)
            weights[f"{name}.down"] = matrix(2 * width, width, 0.4)
    return weights


def teacher_forced(network: Network, batch: Batch) -> tuple[Memory, Scores]:
    """Score every decision of a batch, given the right actions before it."""
    features, actions, slots, fits, _ = batch.examples
    memory = network.encode(features, batch.is_node, batch.is_token)
    taken = memory.actions.take_along_dim(actions[..., None], 1)
    inputs = network.inputs(functional.pad(taken[:, :-1], (0, 0, 1, 0)), slots)
    states = [torch.zeros_like(taken[:, 0])]
    for step_inputs in inputs.unbind(1):
        states.append(network.advance(states[-1], step_inputs))
    return memory, network.score(memory, torch.stack(states[1:], 1), slots, fits)


def pretrain(
    weights: Weights,
    batches: Iterable[Sequence[Batch]],
    plan: Plan,
    device: torch.device,
    on_step: Callable[[int, torch.Tensor], None] | None = None,
) -> Weights:
    """Train for `plan.steps` batches, and return a moving average of the weights.

    A batch comes in parts, each of questions of one size, so that little of it is padding.
    The layers' matrices are trained with Muon, which needs fewer steps, and the rest with AdamW.
    """
    weights = {name: tensor.to(device).requires_grad_() for name, tensor in weights.items()}
    is_layer = {name: tensor.ndim == 2 and "coder." in name for name, tensor in weights.items()}
    layers, others = (
        [weights[n] for n in weights if is_layer[n] == kind] for kind in (True, False)
    )
    muon = Muon(layers, plan.weight_decay)
    adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    network = Network(weights, torch, partial(_dropout, rate=plan.dropout))
    average = [tensor.detach().clone() for tensor in weights.values()]
    for step, parts in zip(range(plan.steps), batches, strict=False):
        total = torch.zeros((), device=device)
        for part in parts:
            batch = _with_words_hidden(widened(part, device), plan)
            loss = _loss(network, batch, plan) / len(parts)
            loss.backward()  # type: ignore[no-untyped-call]
            total += loss.detach()
        torch.nn.utils.clip_grad_norm_(weights.values(), 5.0)
        rate = plan.learning_rate * _rate_at(step, plan.steps)
        adam.param_groups[0]["lr"] = 1.5 * rate
        adam.step()
        adam.zero_grad()
        muon.step(rate)
        with torch.no_grad():
            share = min(1.0, 1 / (plan.averaged_share * plan.steps))
            torch._foreach_lerp_(average, list(weights.values()), share)
        if on_step:
            on_step(step, total)
    return {name: tensor.cpu() for name, tensor in zip(weights, average, strict=True)}


def _dropout(rows: torch.Tensor, rate: float) -> torch.Tensor:
    """Drop the same units at every node of a question, which needs far fewer random numbers."""
    kept = torch.rand_like(rows[:, :1]) >= rate
    return rows * (kept / (1 - rate))


def _rate_at(step: int, steps: int) -> float:
    """Return the learning rate's factor: a linear warm-up, a plateau, and a linear decay."""
    return min((step + 1) / (0.03 * steps), 1.0, 1.5 * (1.02 - step / steps))


def _with_words_hidden(batch: Batch, plan: Plan) -> Batch:
    features = batch.examples.features
    is_token = functional.pad(batch.is_token, (0, len(batch.is_node[0]) - len(batch.is_token[0])))
    dropout = is_token * plan.word_dropout + (1 - is_token) * plan.label_dropout
    is_kept = torch.rand_like(dropout) >= dropout
    has_own_row = is_kept & (torch.rand_like(dropout) >= 2 * plan.word_dropout)
    features = features._replace(
        vectors=features.vectors * is_kept[..., None], words=features.words * has_own_row
    )
    return batch._replace(examples=batch.examples._replace(features=features))


def _loss(network: Network, batch: Batch, plan: Plan) -> torch.Tensor:
    memory, scores = teacher_forced(network, batch)
    actions, tags = batch.examples.actions, batch.examples.tags
    chosen = scores.logits.log_softmax(-1).take_along_dim(actions[..., None], -1)[..., 0]
    tagging = functional.binary_cross_entropy_with_logits(
        memory.tags, (tags == 1).float(), (tags != UNTAGGED).float(), reduction="sum"
    )
    loss: torch.Tensor = plan.tag_weight * tagging - (chosen * batch.is_step).sum()
    return loss / len(actions)
