"""Fine-tuning the whole network on one graph's labelled questions.

From a few dozen labels on, this beats the inner loop alone. It takes seconds where the inner loop
takes milliseconds, so it runs only each time that the labels have grown by half.
"""

import random
import zlib
from collections.abc import Mapping, Sequence

import numpy as np
import torch

from pliant.models.embeddings import Vectors
from pliant.models.nlu.adaptation import quantised
from pliant.models.nlu.labels import ParserLabel
from pliant.models.nlu.parser import Parser
from pliant.models.training.parser.examples import Batch, Example, collate
from pliant.models.training.parser.pretraining import Plan, pretrain
from pliant.models.training.parser.replay import load_examples

MIN_LABELS = 24
HELD_OUT_SHARE = 0.2

_PART_SIZE = 16
_REFUSALS_PER_PART = 2
_PLAN = Plan(
    0, learning_rate=1.4e-3, dropout=0.2, word_dropout=0.12, label_dropout=0.0, averaged_share=0.2
)
_MIN_STEPS, _MAX_STEPS = 30, 150
_MAX_WITHDRAWN_SHARE = 0.25  # of the labels that a network was tuned on


def code_of(question: str, label: ParserLabel) -> int:
    """Return a hash of a question in the upper 32 bits, and of its label in the lower."""
    upper, lower = (zlib.crc32(t.encode(errors="replace")) for t in (question, repr(label)))
    return upper << 32 | lower


def is_due(tuned_on: frozenset[int], labels: Mapping[int, bool]) -> bool:
    """Whether the labels have grown by half, one was corrected, or many have been withdrawn.

    `labels` says, by `code_of`, whether each has a right query to train on.
    """
    new, gone = set(labels) - tuned_on, tuned_on.difference(labels)
    is_corrected = not {code >> 32 for code in gone}.isdisjoint(code >> 32 for code in new)
    has_grown = len(new) >= MIN_LABELS + len(tuned_on) // 2
    has_grown &= sum(labels[code] for code in new) >= MIN_LABELS // 2 + len(tuned_on) // 3
    return has_grown or is_corrected or len(gone) > _MAX_WITHDRAWN_SHARE * len(tuned_on)


def fine_tune(
    parser: Parser,
    examples: Sequence[Example],
    refusals: Sequence[Example],
    earlier: Mapping[str, Vectors] = {},
) -> dict[str, Vectors]:
    """Return what to add to each of the network's weights, starting from `earlier` changes.

    Every step also has some of the network's own training examples, and some questions that it
    should refuse on this graph. Without those it forgets unlabelled kinds of question.
    """
    steps = int(np.clip(len(examples), _MIN_STEPS, _MAX_STEPS))
    plan, rng = _PLAN._replace(steps=steps), random.Random(0)
    replayed = load_examples(parser.read_replay()) if parser.read_replay else examples

    def batch() -> list[Batch]:
        refused = rng.sample(refusals, min(_REFUSALS_PER_PART, len(refusals)))
        own = rng.choices(examples, k=_PART_SIZE - len(refused)) + refused
        return [collate(own), collate(rng.choices(replayed, k=_PART_SIZE))]

    weights, batches = parser.network_weights, (batch() for _ in range(steps))
    start = {name: torch.tensor(tensor + earlier.get(name, 0)) for name, tensor in weights.items()}
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.manual_seed(0)
        tuned = pretrain(start, batches, plan, torch.device("cpu"))
    changes = {name: quantised(tuned[name].numpy() - weights[name]) for name in weights}
    return {name: levels * size for name, (levels, size) in changes.items()}
