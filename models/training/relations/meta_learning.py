"""Meta-training a base model: learning the inner loop's initialisation and step sizes (Meta-SGD).

Each round simulates new relations. They get a few examples or none, the inner loop fits their
classifiers, and the outer loss is the cross-entropy on other questions. Both misses and
interference raise that loss, and its minimum is where the probabilities are calibrated.
"""

import random
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize, one_hot

from pliant.models.embeddings import Encoder, embed
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.relations.base_model import BaseModel
from pliant.models.relations.classifier import prior_of
from pliant.models.relations.featurizer import Featurizer
from pliant.models.training.optimizer import Checkpointer, TrainingLoop
from pliant.models.training.relations.dataset import Question, balance, by_label, offsets
from pliant.models.training.relations.inner_loop import MetaParameters, Priors, Support, adapt
from pliant.models.training.relations.whitening import whiten

STAGE = "rows"
MIN_TASKS = 8
MIN_EXAMPLES = 4

_MAX_TASKS = 512
_MAX_EXAMPLES = 40
_MIN_QUESTIONS_TO_WHITEN = 500
_TASKS_PER_ROUND = 128
_QUERIES_PER_TASK = 2
_ZERO_SHOT_SHARE = 0.2  # of tasks get no example
_OPAQUE_SHARE = 0.05  # of tasks have their label replaced by noise
_UNANSWERABLE_SHARE = 0.02  # of queries have their relation removed, which trains `unknown`
_RATE_PENALTY = 1e-3  # L2 on the step sizes by dimension, which are many and would overfit


def meta_train(
    base: BaseModel,
    encoder: Encoder,
    questions: Sequence[Question],
    taxonomy: Taxonomy,
    rounds: int,
    checkpointer: Checkpointer,
    may_whiten: bool = True,
) -> tuple[BaseModel, list[float]]:
    """Return an improved base model and each round's loss, or `base` if there are too few tasks."""
    largest = sorted(by_label(questions).values(), key=len, reverse=True)[:_MAX_TASKS]
    questions = [questions[index] for indices in largest for index in indices[-_MAX_EXAMPLES:]]
    if sum(len(indices) >= MIN_EXAMPLES for indices in largest) < MIN_TASKS:
        return base, []
    embedded = embed([question.text for question in questions], encoder)
    if may_whiten and len(questions) >= _MIN_QUESTIONS_TO_WHITEN:
        base = whiten(base, embedded, by_label(questions).values())
    features = torch.from_numpy(base.features(embedded))
    sampler = _RoundSampler(questions, features, taxonomy, Featurizer(base, encoder))

    meta = MetaParameters(*(tensor.requires_grad_() for tensor in MetaParameters.of(base)))
    losses = torch.zeros(rounds)
    loop = TrainingLoop(STAGE, meta._asdict(), 0.02, rounds, checkpointer, {"losses": losses})
    for number in loop:
        loss = sampler.loss(meta, number)
        torch.autograd.backward(loss + _RATE_PENALTY * meta.log_rates.square().sum())
        loop.step()
        losses[number] = loss.detach()
    learned = {name: tensor.detach().numpy() for name, tensor in meta._asdict().items()}
    rounded = BaseModel.from_bytes(replace(base, **learned).to_bytes())  # as bots will get it
    return rounded, losses.tolist()


class _RoundSampler:
    """Draws each round's tasks, support set and query set, seeded by the round's number."""

    def __init__(
        self,
        questions: Sequence[Question],
        features: Tensor,
        taxonomy: Taxonomy,
        featurize: Featurizer,
    ) -> None:
        indices = {k: v for k, v in by_label(questions).items() if len(v) >= MIN_EXAMPLES}
        parents = [taxonomy[relation].parent or relation for relation in indices]
        self._indices = list(indices.values())
        self._families = torch.tensor([parents.index(parent) for parent in parents])
        self._features = features
        columns = {relation: n for n, relation in enumerate(indices)}
        self._offsets = torch.from_numpy(offsets(questions, columns))
        self._priors = Priors.stack([prior_of(key, taxonomy, {}, featurize) for key in indices])
        self._random = random.Random()
        self._generator = torch.Generator()

    def loss(self, meta: MetaParameters, number: int) -> Tensor:
        """Run the inner loop on a round's support set, and return the loss on its query set."""
        self._random.seed(number)
        self._generator.manual_seed(number)
        # Relations with one parent are drawn together, because siblings are the hardest negatives.
        shuffled = torch.randperm(len(self._indices), generator=self._generator)
        tasks = shuffled[self._families].argsort(stable=True)[:_TASKS_PER_ROUND]
        support_pairs, query_pairs = [], []
        for column, task in enumerate(tasks.tolist()):
            indices = self._random.sample(self._indices[task], len(self._indices[task]))
            count = self._draw_example_count(len(indices) - 1)
            support_pairs += [(index, column) for index in indices[:count]]
            query_pairs += [(index, column) for index in indices[count:][:_QUERIES_PER_TASK]]
        support = self._support(support_pairs, tasks)
        classifiers = adapt(meta, self._draw_priors(tasks, support), support)

        queries = self._support(query_pairs, tasks)
        unanswerable = self._random_mask(len(query_pairs), _UNANSWERABLE_SHARE)
        logits = classifiers.logits(queries.features) + queries.offsets
        logits = logits.masked_fill(queries.targets.bool() & unanswerable[:, None], -torch.inf)
        logits = torch.cat([logits, meta.unknown.expand(len(query_pairs), 1)], dim=1)
        return cross_entropy(logits, queries.targets.argmax(dim=1).where(~unanswerable, len(tasks)))

    def _draw_example_count(self, most: int) -> int:
        if self._random.random() < _ZERO_SHOT_SHARE:
            return 0
        return self._random.choice([most, most, self._random.randint(1, most)])

    def _support(self, pairs: list[tuple[int, int]], tasks: Tensor) -> Support:
        """Stack questions that are given as (the question's index, its task's column)."""
        indices, columns = torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).T
        targets = one_hot(columns, len(tasks)).float()
        return Support(
            features=self._features[indices],
            targets=targets,
            offsets=self._offsets[indices][:, tasks],
            frozen=torch.full((len(pairs),), -torch.inf),
            weights=torch.from_numpy(balance(targets.sum(dim=0)[columns].numpy())),
        )

    def _draw_priors(self, tasks: Tensor, support: Support) -> Priors:
        """Return the tasks' priors. Siblings' means come from this round's examples."""
        descriptions, sums, counts = (tensor[tasks] for tensor in self._priors)
        families = self._families[tasks]
        siblings = (families[:, None] == families).float().fill_diagonal_(0)
        descriptions[:, 3] = normalize(siblings @ normalize(support.targets.T @ support.features))
        opaque = self._random_mask(len(tasks), _OPAQUE_SHARE)
        noise = torch.randn(descriptions[opaque, :2].shape, generator=self._generator)
        descriptions[opaque, :2] = normalize(noise, dim=2)
        return Priors(descriptions, sums, counts)

    def _random_mask(self, count: int, share: float) -> Tensor:
        return torch.rand(count, generator=self._generator) < share
