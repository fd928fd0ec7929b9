"""Training the adversarial user and the parser in turn, each while the other is frozen."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from pliant.models.embeddings import Weights
from pliant.models.nlu.actions import Keyword
from pliant.models.nlu.adaptation import quantised
from pliant.models.nlu.network import Network
from pliant.models.nlu.parser import Parser
from pliant.models.nlu.search import Beam
from pliant.models.training.adversarial.parser.user import AdversarialUser, Attempts, Question
from pliant.models.training.optimizer import Tensors, as_tensors
from pliant.models.training.parser.example_maker import ExampleMaker
from pliant.models.training.parser.examples import Batch, Example, collate, widened
from pliant.models.training.parser.pretraining import Plan, pretrain, teacher_forced
from pliant.models.training.parser.replay import load_examples
from pliant.models.training.questions.sample import Sample

_ASKED_PER_STEP = 24
_REPLAYED_PER_STEP = 8
_PLAN = Plan(
    0, learning_rate=1e-3, dropout=0.2, word_dropout=0.12, label_dropout=0.0, averaged_share=0.2
)
_BATCH = 32
_CPU = torch.device("cpu")


class Round(NamedTuple):
    """What the user asked in one round, and the network that it asked."""

    questions: list[Question]
    rewards: dict[str, float]
    weights: Tensors


def spar(
    parser: Parser,
    maker: ExampleMaker,
    user: AdversarialUser,
    rounds: int,
    questions: int,
    on_round: Callable[[Round], None],
    seed: int = 0,
) -> Weights:
    """Return what to add to each of the network's weights, after rounds of so many questions.

    Each step also has an off-topic question and some of the network's own training examples, so
    that it keeps refusing, and keeps the kinds of question that the user does not ask.
    """
    rng, weights = Random(seed), as_tensors(parser.network_weights)
    replayed = load_examples(parser.read_replay()) if parser.read_replay else []
    refusals, steps = _refusals(parser, maker), -(-questions // _ASKED_PER_STEP)

    def batches() -> Iterator[list[Batch]]:
        for _ in range(rounds):  # `pretrain` updates `weights` in place between the batches
            asked, rewards = user.ask(questions, partial(attempts, weights))
            on_round(Round(asked, rewards, weights))
            for step in range(steps):
                own = [question.example for question in asked[step % len(asked) :: steps]]
                own += rng.sample(refusals, min(1, len(refusals)))
                others = rng.sample(replayed, min(_REPLAYED_PER_STEP, len(replayed)))
                yield [collate(part) for part in (own, others) if part]

    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(seed)
        tuned = pretrain(weights, batches(), _PLAN._replace(steps=rounds * steps), _CPU)
    changes = {n: quantised(tuned[n].numpy() - w) for n, w in parser.network_weights.items()}
    return {name: levels * size for name, (levels, size) in changes.items()}


@torch.no_grad()
def attempts(weights: Tensors, examples: Sequence[Example]) -> Attempts:
    """Score the examples' right actions with a network, by teacher forcing."""
    network, by_size = Network(weights, torch), np.argsort([len(e.tags) for e in examples])
    probabilities, is_wrong = np.zeros(len(examples)), np.zeros(len(examples), bool)
    for first in range(0, len(examples), _BATCH):
        places = by_size[first : first + _BATCH]
        batch = widened(collate([examples[n] for n in places]), _CPU)
        logits, actions = teacher_forced(network, batch)[1].logits, batch.examples.actions
        taken = logits.log_softmax(-1).take_along_dim(actions[..., None], -1)[..., 0]
        probabilities[places] = (taken * batch.is_step).sum(1).exp().numpy()
        is_wrong[places] = ((logits.argmax(-1) != actions) * batch.is_step).any(1).numpy()
    return Attempts(probabilities, is_wrong)


def _refusals(parser: Parser, maker: ExampleMaker) -> list[Example]:
    """Return those of the off-topic questions that the shipped parser refuses on this graph."""
    refused = []
    for text in parser.off_topic:
        encoded = parser.encode(text, None, maker.graph, maker.now, UTC)
        best = parser.derive(encoded, beam=Beam(width=1, margin=0.1))[:1] if encoded else []
        if best and best[0].outcome in (Keyword.NO_ENTITY, Keyword.NO_RELATION):
            is_name = best[0].outcome == Keyword.NO_ENTITY
            refused.append(Sample(text, None, lacks="entity" if is_name else "relation"))
    return list(maker.examples(refused))
