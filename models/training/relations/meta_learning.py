"""Meta-training: learn the start and the steps that make the inner loop generalise.

Each round plays out an arrival. Relations get a few examples or none, the inner loop fits their
rows, and the loss is the cross-entropy on other questions. A miss and a theft both raise it, and
its minimum is where the probabilities are calibrated.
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
_TASKS_A_ROUND = 128
_QUERIES_A_TASK = 2
_UNSEEN_SHARE = 0.2  # of tasks, which get no example
_OPAQUE_SHARE = 0.05  # of tasks, whose label tells nothing
_UNANSWERABLE_SHARE = 0.02  # of queries, whose relation is taken away
_RATE_DECAY = 1e-3  # step sizes by dimension are many, and would overfit


def meta_train(
    base: BaseModel,
    encoder: Encoder,
    questions: Sequence[Question],
    taxonomy: Taxonomy,
    rounds: int,
    checkpointer: Checkpointer,
    may_whiten: bool = True,
) -> tuple[BaseModel, list[float]]:
    """Improve on `base`, if there are enough tasks to learn from. Also gives each round's loss."""
    largest = sorted(by_label(questions).values(), key=len, reverse=True)[:_MAX_TASKS]
    questions = [questions[place] for places in largest for place in places[-_MAX_EXAMPLES:]]
    if sum(len(places) >= MIN_EXAMPLES for places in largest) < MIN_TASKS:
        return base, []
    embedded = embed([question.text for question in questions], encoder)
    if may_whiten and len(questions) >= _MIN_QUESTIONS_TO_WHITEN:
        base = whiten(base, embedded, by_label(questions).values())
    features = torch.from_numpy(base.features(embedded))
    arrivals = _Arrivals(questions, features, taxonomy, Featurizer(base, encoder))

    meta_parameters = MetaParameters(
        *(tensor.requires_grad_() for tensor in MetaParameters.of(base))
    )
    losses = torch.zeros(rounds)
    descent = TrainingLoop(
        STAGE, meta_parameters._asdict(), 0.02, rounds, checkpointer, {"losses": losses}
    )
    for number in descent:
        loss = arrivals.loss(meta_parameters, number)
        torch.autograd.backward(loss + _RATE_DECAY * meta_parameters.log_rates.square().sum())
        descent.step()
        losses[number] = loss.detach()
    learned = {name: tensor.detach().numpy() for name, tensor in meta_parameters._asdict().items()}
    rounded = BaseModel.from_bytes(replace(base, **learned).to_bytes())  # as bots will get it
    return rounded, losses.tolist()


class _Arrivals:
    """Draws the rounds."""

    def __init__(
        self,
        questions: Sequence[Question],
        features: Tensor,
        taxonomy: Taxonomy,
        featurize: Featurizer,
    ) -> None:
        places = {k: v for k, v in by_label(questions).items() if len(v) >= MIN_EXAMPLES}
        parents = [taxonomy[relation].parent or relation for relation in places]
        self._places = list(places.values())
        self._families = torch.tensor([parents.index(parent) for parent in parents])
        self._features = features
        columns = {relation: n for n, relation in enumerate(places)}
        self._offsets = torch.from_numpy(offsets(questions, columns))
        self._priors = Priors.stack([prior_of(each, taxonomy, {}, featurize) for each in places])
        self._random = random.Random()
        self._generator = torch.Generator()

    def loss(self, meta_parameters: MetaParameters, number: int) -> Tensor:
        self._random.seed(number)
        self._generator.manual_seed(number)
        # Whole families at a time, because siblings are the hard rivals.
        shuffled = torch.randperm(len(self._places), generator=self._generator)
        tasks = shuffled[self._families].argsort(stable=True)[:_TASKS_A_ROUND]
        shown, asked = [], []
        for column, task in enumerate(tasks.tolist()):
            places = self._random.sample(self._places[task], len(self._places[task]))
            count = self._draw_example_count(len(places) - 1)
            shown += [(place, column) for place in places[:count]]
            asked += [(place, column) for place in places[count : count + _QUERIES_A_TASK]]
        support = self._support(shown, tasks)
        classifiers = adapt(meta_parameters, self._draw_priors(tasks, support), support)

        queries = self._support(asked, tasks)
        unanswerable = self._chance(len(asked), _UNANSWERABLE_SHARE)
        logits = classifiers.logits(queries.features) + queries.offsets
        logits = logits.masked_fill(queries.targets.bool() & unanswerable[:, None], -torch.inf)
        logits = torch.cat([logits, meta_parameters.unknown.expand(len(asked), 1)], dim=1)
        return cross_entropy(logits, queries.targets.argmax(dim=1).where(~unanswerable, len(tasks)))

    def _draw_example_count(self, most: int) -> int:
        if self._random.random() < _UNSEEN_SHARE:
            return 0
        return self._random.choice([most, most, self._random.randint(1, most)])

    def _support(self, pairs: list[tuple[int, int]], tasks: Tensor) -> Support:
        places, columns = torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).T
        targets = one_hot(columns, len(tasks)).float()
        return Support(
            features=self._features[places],
            targets=targets,
            offsets=self._offsets[places][:, tasks],
            frozen=torch.full((len(pairs),), -torch.inf),
            weights=torch.from_numpy(balance(targets.sum(dim=0)[columns].numpy())),
        )

    def _draw_priors(self, tasks: Tensor, support: Support) -> Priors:
        hints, sums, counts = (tensor[tasks] for tensor in self._priors)
        families = self._families[tasks]
        siblings = (families[:, None] == families).float().fill_diagonal_(0)
        hints[:, 3] = normalize(siblings @ normalize(support.targets.T @ support.features))
        opaque = self._chance(len(tasks), _OPAQUE_SHARE)
        noise = torch.randn(hints[opaque, :2].shape, generator=self._generator)
        hints[opaque, :2] = normalize(noise, dim=2)
        return Priors(hints, sums, counts)

    def _chance(self, count: int, share: float) -> Tensor:
        return torch.rand(count, generator=self._generator) < share
