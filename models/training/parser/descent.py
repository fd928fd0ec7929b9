"""The parser's inner loop: a few gradient steps on an adaptation's rows.

A row is the weight vector of one action, such as a keyword or a relation. The loop maximises the
marginal likelihood of each question's right derivations, and minimises the probability of its
refused ones. The gradient is written out, so that meta-training can differentiate through it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from pliant.models.nlu.network import ILLEGAL
from pliant.models.training.parser.evidence import Evidence

_MAX_REFUSED_PROBABILITY = 0.9  # bounds the gradient of log(1 - p)


class Problem(NamedTuple):
    """The decisions of all derivations of some questions, with actions numbered across them."""

    inputs: torch.Tensor  # (steps, features)
    logits: torch.Tensor  # (steps, actions of the widest question)
    rows: torch.Tensor  # (steps, actions) each action's row, or the last row, which stays zero
    taken: torch.Tensor  # (steps, 1) the action that the derivation takes
    derivation: torch.Tensor  # (steps,) which derivation the step is in
    question: torch.Tensor  # (derivations,) which question the derivation is for
    is_right: torch.Tensor  # (derivations,)


class MetaParameters(NamedTuple):
    """How the inner loop steps: a preconditioner of its gradients, and the size of each step.

    Meta-learning these did not beat `plain`, so workers use `plain`.
    """

    log_scales: torch.Tensor  # (2, features) for keywords, and for types and relations
    log_steps: torch.Tensor  # (steps,)
    log_decay: torch.Tensor  # (1,)

    @classmethod
    def plain(
        cls, features: int, steps: int = 16, rate: float = 1.0, decay: float = 0.2
    ) -> "MetaParameters":
        """Return the parameters of ordinary fine-tuning: one step size for everything."""
        return cls(
            torch.zeros(2, features), torch.full((steps,), rate).log(), torch.tensor([decay]).log()
        )


def row_names(questions: Sequence[Evidence]) -> list[str]:
    """Return the actions that get a row: all keywords, and the types and relations in use."""
    names = set()
    for question in questions:
        taken = {n for steps in (*question.right, *question.wrong) for n in steps.taken.tolist()}
        names |= {name for n, name in question.names.items() if n in taken or _is_keyword(name)}
    return sorted(names)


def problem_of(questions: Sequence[Evidence], names: Sequence[str]) -> Problem:
    numbers = {name: row for row, name in enumerate(names)}
    derivations = [
        (n, is_right, steps)
        for n, question in enumerate(questions)
        for is_right, some in ((True, question.right), (False, question.wrong))
        for steps in some
    ]
    lengths = [len(steps.taken) for *_, steps in derivations]
    width = max(steps.logits.shape[1] for *_, steps in derivations)
    rows = np.full((len(questions), width), len(names))
    for row, question in zip(rows, questions, strict=True):
        row[list(question.names)] = [
            numbers.get(name, len(names)) for name in question.names.values()
        ]
    logits = np.full((sum(lengths), width), ILLEGAL, np.float32)
    for start, (*_, steps) in zip(np.cumsum([0, *lengths]), derivations, strict=False):
        logits[start : start + len(steps.taken), : steps.logits.shape[1]] = steps.logits
    owners = np.array([n for n, *_ in derivations])
    derivation = np.repeat(np.arange(len(derivations)), lengths)
    arrays = (
        np.vstack([steps.inputs for *_, steps in derivations]),
        logits,
        rows[owners[derivation]],
        np.concatenate([steps.taken for *_, steps in derivations])[:, None],
        derivation,
        owners,
        np.array([is_right for _, is_right, _ in derivations]),
    )
    return Problem(*map(torch.from_numpy, arrays))


def descend(problem: Problem, names: Sequence[str], meta: MetaParameters) -> torch.Tensor:
    """Return the fitted rows, with shape (names + 1, features).

    The optimiser is AdaGrad with momentum and one accumulator for each row, so one step size suits
    a row that four questions touch and a row that four hundred do.
    """
    kinds = torch.tensor([int(not _is_keyword(name)) for name in names] + [0])
    scales, decay = meta.log_scales.exp()[kinds], meta.log_decay.exp()
    is_row = (torch.arange(len(names) + 1) < len(names)).float()[:, None]
    rows = velocity = torch.zeros_like(scales)
    squares = torch.zeros(len(scales), 1)
    for step in meta.log_steps.exp():
        gradient = gradient_of(problem, rows) * scales + decay * rows / scales
        squares = squares + (gradient**2).sum(1, keepdim=True)
        velocity = 0.6 * velocity + gradient / (squares + 1.0).sqrt()
        rows = rows - step * is_row * velocity * scales
    return rows


def log_likelihoods(problem: Problem, rows: torch.Tensor) -> torch.Tensor:
    """Return, for each question, the log-probability of all its right derivations together."""
    of_derivations = _scores(problem, rows)[1]
    probabilities = of_derivations.clamp(min=-30).exp() * problem.is_right
    totals = torch.zeros(int(problem.question.max()) + 1)
    totals = totals.index_add(0, problem.question, probabilities)
    return totals[totals > 0].log()


def _scores(problem: Problem, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the log-probabilities of each step's actions, and of each derivation."""
    of_actions = (problem.logits + (problem.inputs @ rows.T).gather(1, problem.rows)).log_softmax(1)
    taken = of_actions.gather(1, problem.taken)[:, 0]
    return of_actions, torch.zeros(len(problem.question)).index_add(0, problem.derivation, taken)


def gradient_of(problem: Problem, rows: torch.Tensor) -> torch.Tensor:
    of_actions, of_derivations = _scores(problem, rows)
    probabilities = of_derivations.clamp(min=-60).exp()
    totals = torch.zeros(int(problem.question.max()) + 1)
    totals = totals.index_add(0, problem.question, probabilities * problem.is_right)
    posterior = probabilities / totals[problem.question].clamp(min=1e-27)
    refused = probabilities.clamp(max=_MAX_REFUSED_PROBABILITY)
    weights = torch.where(problem.is_right, posterior, -refused / (1 - refused + 0.4))
    errors = of_actions.exp().scatter_add(1, problem.taken, -torch.ones_like(problem.taken).float())
    errors = errors * weights[problem.derivation, None]
    by_row = torch.zeros(len(errors), len(rows)).scatter_add(1, problem.rows, errors)
    return by_row.T @ problem.inputs


def _is_keyword(name: str) -> bool:
    return name.startswith("keyword ")
