"""Beam search over the grammar, which prunes with the network as it builds queries."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pliant.models.nlu.actions import Keyword
from pliant.models.nlu.choices import Choices
from pliant.models.nlu.grammar import MAX_ACTIONS, Decision, follow
from pliant.models.nlu.network import Array, Memory, Network, Scores
from pliant.models.query.query import Query

Adjust = Callable[[Scores, Array], Array]
"""Takes the scores and the slots of some decisions, and returns what to add to their logits."""


class Beam(NamedTuple):
    width: int
    margin: float
    """A derivation is dropped when its log-probability is this far behind the best query's."""


class Derivation(NamedTuple):
    """A sequence of actions, and the query or refusal that it makes."""

    actions: tuple[int, ...]
    log_probability: float
    outcome: Query | Keyword


def log_softmax(logits: Array) -> Array:
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted.clip(min=-60)).sum(-1, keepdims=True))


def search(
    network: Network, memory: Memory, choices: Choices, beam: Beam, adjust: Adjust
) -> list[Derivation]:
    """Return the whole derivations that the beam reaches, likeliest first."""
    start = follow(choices, ())
    assert isinstance(start, Decision)
    prefixes: list[tuple[int, ...]] = [()]
    decisions, scores = [start], np.zeros(1)
    states = previous = np.zeros((1, memory.actions.shape[-1]), np.float32)
    finished: list[Derivation] = []
    best_query = -np.inf

    for _ in range(MAX_ACTIONS):
        slots = np.array([[decision.slot for decision in decisions]])
        fits = np.array([[decision.fits for decision in decisions]], np.intp)
        states = network.advance(states, network.inputs(previous, slots[0]))
        found = network.score(memory, states[None], slots, fits)
        totals = scores[:, None] + log_softmax(found.logits + adjust(found, slots))[0]
        totals[fits[0] == 0] = -np.inf

        rows: list[int] = []
        longer: list[tuple[int, ...]] = []
        decisions, kept, floor = [], [], best_query - beam.margin
        for place in np.argsort(-totals, axis=None)[: 3 * beam.width].tolist():
            row, action = divmod(place, totals.shape[1])
            if (total := float(totals[row, action])) <= floor or len(rows) == beam.width:
                break
            actions = (*prefixes[row], action)
            outcome = follow(choices, actions)
            if not isinstance(outcome, Decision):
                finished.append(Derivation(actions, total, outcome))
                best_query = max(best_query, total) if isinstance(outcome, Query) else best_query
            elif outcome.fits.any():
                rows.append(row)
                longer.append(actions)
                decisions.append(outcome)
                kept.append(total)
                floor = max(floor, kept[0] - 1.5 * beam.margin)
        if not rows:
            break
        prefixes, scores, states = longer, np.array(kept), states[rows]
        previous = memory.actions[0, [actions[-1] for actions in prefixes]]
    return sorted(finished, key=lambda derivation: -derivation.log_probability)
