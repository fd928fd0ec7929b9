"""Encoding a `Situation` as the policy network's input.

The widths do not depend on the graph or the encoder. Stored weights depend on the widths and on the
order of the features, so neither may change.
"""

import math
import zlib
from typing import NamedTuple, get_args

import numpy as np

from pliant.models.embeddings import Vectors
from pliant.models.nlu.belief import Reading
from pliant.models.policy.actions import KINDS, Retrieval, Situation, Subgraph
from pliant.models.query.question_types import QuestionType
from pliant.models.relations.base_model import COLD_START_EXAMPLES

SUBGRAPHS = 5
_RECENT_TURNS = 3

_SKETCH = 8
_TYPE_SKETCH = 4
_TYPES = get_args(QuestionType)
_RETRIEVALS = get_args(Retrieval)

MEASURES = 24 + len(_RETRIEVALS) + _RECENT_TURNS * len(KINDS)
CONTEXT = _SKETCH + len(_TYPES)
SUBGRAPH_WIDTH = 5 + _SKETCH + 2 * _TYPE_SKETCH


class State(NamedTuple):
    measures: Vectors  # (MEASURES,) statistics of the belief, and the dialogue so far
    context: Vectors  # (CONTEXT,) the question and its type
    subgraphs: Vectors  # (SUBGRAPHS, SUBGRAPH_WIDTH) column 0 is 1, and padding rows are all 0


def encode(situation: Situation) -> State:
    readings = situation.belief.readings
    subgraphs = np.zeros((SUBGRAPHS, SUBGRAPH_WIDTH), np.float32)
    for row, reading, subgraph in zip(subgraphs, readings, situation.subgraphs, strict=False):
        row[:] = _subgraph_features(reading, subgraph)
    one_hot_type = [bool(readings) and readings[0].type == type_ for type_ in _TYPES]
    return State(
        np.array([*_belief_features(situation), *_dialogue_features(situation)], np.float32),
        np.concatenate([_sketch(situation.question), np.array(one_hot_type, np.float32)]),
        subgraphs,
    )


def _belief_features(situation: Situation) -> list[float]:
    belief = situation.belief
    readings = belief.readings
    first, second, third = [*(reading.probability for reading in readings[:3]), 0.0, 0.0, 0.0][:3]
    cold_start = [*(_cold_start(reading) for reading in readings[:2]), 0.0, 0.0][:2]
    best = readings[0] if readings else None
    of_other_entities = sum(r.probability for r in readings if best and r.entity != best.entity)
    age = situation.subgraphs[0].age_days if situation.subgraphs else None
    return [
        first,
        _log_odds(first),
        second,
        first + second + third,
        _log_odds(first + second + third),
        belief.unknown_entity,
        belief.unknown_relation,
        _log_odds(belief.unknown_relation),
        of_other_entities,
        *cold_start,
        min(2.0, best.candidate.strength) / 2 if best else 0.0,
        best.candidate.doubt if best else 0.0,
        math.log1p(len({reading.entity for reading in readings})) / 3,
        math.log1p(len({reading.relation for reading in readings})) / 3,
        len({len(reading.path) for reading in readings}) / 3,
        0.0 if age is None else 1 / (1 + math.log1p(age)),
    ]


def _dialogue_features(situation: Situation) -> list[float]:
    taken = situation.taken
    recent = [*reversed(taken), *[None] * _RECENT_TURNS][:_RECENT_TURNS]
    return [
        "entity" in situation.confirmed,
        "relation" in situation.confirmed,
        min(5, situation.utterances_left) / 5,
        *(min(3, taken.count(kind)) / 2 for kind in KINDS[:4]),
        *(situation.last_retrieval == outcome for outcome in _RETRIEVALS),
        *(turn == kind for turn in recent for kind in KINDS),
    ]


def _subgraph_features(reading: Reading, subgraph: Subgraph) -> Vectors:
    probability = reading.probability
    return np.concatenate(
        [
            [1.0, probability, _log_odds(probability), len(reading.path) - 1, _cold_start(reading)],
            _sketch(subgraph.relations),
            _embed_type(reading.candidate.entity.type),
            _embed_type(subgraph.tail_type),
        ],
        dtype=np.float32,
    )


def _sketch(vector: Vectors) -> Vectors:
    """Project a vector to `_SKETCH` numbers, too few to memorise the training dialogues by."""
    usable = len(vector) - len(vector) % _SKETCH
    return np.asarray(vector[:usable].reshape(-1, _SKETCH).sum(axis=0) / 2, np.float32)


def _embed_type(name: str | None) -> list[float]:
    """Return a few bits of the type's hash, centred on 0."""
    code = zlib.crc32(name.encode()) if name else None
    return [0.0 if code is None else (code >> bit & 1) / 2 - 0.25 for bit in range(_TYPE_SKETCH)]


def _cold_start(reading: Reading) -> float:
    """Return 1 for a classifier with no examples, falling towards 0 as it gets more."""
    return COLD_START_EXAMPLES / (COLD_START_EXAMPLES + reading.examples)


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-3), 1 - 1e-3)
    return math.log(probability / (1 - probability)) / 3
