"""Meta-training the query policy across graphs by first-order MAML, and fitting it to one graph.

A task is one graph. The loss is that of fitted Q-iteration: each action's estimate is regressed on
its return, which the dialogue trees give for every action at once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from pliant.models.embeddings import Vectors
from pliant.models.policy.actions import Head
from pliant.models.policy.query_policy import (
    CHOICES,
    FEATURES,
    QueryHead,
    action_features,
    is_for_query_policy,
    open_actions,
)
from pliant.models.training.optimizer import Checkpointer, TrainingLoop
from pliant.models.training.query_policy.dialogue_tree import Decision, Habits, Question

_ITERATIONS = 2  # one for each question back, whose return depends on the policy after it
_TASKS_PER_STEP = 4
_SUPPORT = 64
_QUERY = 128


class Plan(NamedTuple):
    steps: int = 1000
    inner_steps: int = 3
    """With 0, all graphs are simply trained on together."""
    inner_rate: float = 0.05


class Targets(NamedTuple):
    """The decisions of one graph's dialogues, padded to the same number of actions."""

    features: Tensor  # (decisions, actions, len(CHOICES) * FEATURES)
    returns: Tensor  # (decisions, actions)
    importance: Tensor  # (decisions, actions) 0 for padding

    def draw(self, count: int) -> "Targets":
        drawn = torch.randint(len(self.returns), (count,))
        return Targets(*(tensor[drawn] for tensor in self))


def targets_of(trees: Sequence[Decision], head: Head, habits: Habits) -> Targets | None:
    """Return each action's return, if `head` takes the decisions after it.

    Only the decisions that the user comes to without erring are kept, and of those after a
    question back only the ones after the first such question, since the others are much alike.
    """
    rows: list[tuple[Vectors, Vectors, Vectors]] = []
    for tree in trees:
        refused = (o for o in tree.outcomes if isinstance(o, Question) and o.read == -1)
        later = next((question.responses[-1] for question in refused), None)
        for decision in (tree, later):
            if isinstance(decision, Decision) and is_for_query_policy(decision.situation):
                actions = open_actions(decision.situation, decision.allowed)
                returns = [
                    decision.result_of(a, habits, lambda d: d.result(head, habits))[0]
                    for a in actions
                ]
                kinds = [action.kind for action in actions]
                importance = np.array([1 / kinds.count(kind) for kind in kinds], np.float32)
                features = action_features(decision.situation, actions)
                rows.append((features, np.array(returns, np.float32), importance))
    columns = ([*map(torch.tensor, column)] for column in zip(*rows, strict=True))
    return (
        Targets(*(pad_sequence(column, batch_first=True) for column in columns)) if rows else None
    )


def meta_train(
    graphs: Sequence[Sequence[Decision]], otherwise: Head, habits: Habits, plan: Plan
) -> Vectors:
    """Return the weights. Each graph is drawn in proportion to its number of decisions."""
    torch.manual_seed(0)
    weights, head = torch.zeros(len(CHOICES) * FEATURES, requires_grad=True), otherwise
    for _ in range(_ITERATIONS):
        tasks = [task for trees in graphs if (task := targets_of(trees, head, habits))]
        sizes = torch.tensor([float(len(task.returns)) for task in tasks])
        loop = TrainingLoop("policy", {"weights": weights}, 0.05, plan.steps, Checkpointer(), {})
        for _ in loop:
            for n in torch.multinomial(sizes, _TASKS_PER_STEP, replacement=True).tolist():
                adapted = _inner_loop(weights, tasks[n].draw(_SUPPORT), plan)
                _loss(adapted, tasks[n].draw(_QUERY)).backward()  # type: ignore[no-untyped-call]
            loop.step()
        head = QueryHead(weights.detach().numpy().copy(), otherwise)
    return weights.detach().numpy()


def adapt(head: QueryHead, trees: Sequence[Decision], habits: Habits, plan: Plan) -> Vectors:
    """Return the policy's weights after the inner loop on one graph's dialogues."""
    if (targets := targets_of(trees, head, habits)) is None:
        return head.weights
    with torch.enable_grad():
        start = torch.tensor(head.weights, requires_grad=True)
        return _inner_loop(start, targets, plan).detach().numpy()


def _inner_loop(weights: Tensor, support: Targets, plan: Plan) -> Tensor:
    """Take plain gradient steps. The steps themselves are constants, as in first-order MAML."""
    for _ in range(plan.inner_steps):
        (gradient,) = torch.autograd.grad(_loss(weights, support), weights)
        weights = weights - plan.inner_rate * gradient
    return weights


def _loss(weights: Tensor, targets: Targets) -> Tensor:
    """Return the squared error. Only differences within a decision matter, so it is centred."""
    errors = targets.features @ weights - targets.returns
    shares = targets.importance / targets.importance.sum(1, keepdim=True)
    centred = errors - (errors * shares).sum(1, keepdim=True)
    return (centred.square() * targets.importance).sum(1).mean()
