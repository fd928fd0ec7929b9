"""A situation as numbers, of one width whatever the graph and the encoder."""

import math
import zlib
from typing import NamedTuple, get_args

import numpy as np

from pliant.models.embeddings import Vectors
from pliant.models.nlu.belief import Reading
from pliant.models.policy.actions import KINDS, Retrieval, Situation, Subgraph
from pliant.models.query.question_types import QuestionType
from pliant.models.relations.base_model import HALF_GROWN

SUBGRAPHS = 5
TURNS_RECALLED = 3

_SKETCH = 8
_TYPE_SKETCH = 4
_TYPES = get_args(QuestionType)
_RETRIEVALS = get_args(Retrieval)

MEASURES = 24 + len(_RETRIEVALS) + TURNS_RECALLED * len(KINDS)
CONTEXT = _SKETCH + len(_TYPES)
SUBGRAPH_WIDTH = 5 + _SKETCH + 2 * _TYPE_SKETCH


class State(NamedTuple):
    measures: Vectors  # (MEASURES,) how sure the belief is, and how the dialogue stands
    context: Vectors  # (CONTEXT,) the question and its type
    subgraphs: Vectors  # (SUBGRAPHS, SUBGRAPH_WIDTH) the valid bit first; padded with zeros


def encode(situation: Situation) -> State:
    readings = situation.belief.readings
    subgraphs = np.zeros((SUBGRAPHS, SUBGRAPH_WIDTH), np.float32)
    for row, reading, subgraph in zip(subgraphs, readings, situation.subgraphs, strict=False):
        row[:] = _describe(reading, subgraph)
    type_ = [bool(readings) and readings[0].type == each for each in _TYPES]
    return State(
        np.array([*_of_belief(situation), *_of_dialogue(situation)], np.float32),
        np.concatenate([_sketch(situation.question), np.array(type_, np.float32)]),
        subgraphs,
    )


def _of_belief(situation: Situation) -> list[float]:
    belief = situation.belief
    readings = belief.readings
    first, second, third = [*(each.probability for each in readings[:3]), 0.0, 0.0, 0.0][:3]
    youth = [*(_youth(each) for each in readings[:2]), 0.0, 0.0][:2]
    best = readings[0] if readings else None
    others = sum(each.probability for each in readings if best and each.entity != best.entity)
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
        others,
        *youth,
        min(2.0, best.candidate.strength) / 2 if best else 0.0,
        best.candidate.doubt if best else 0.0,
        math.log1p(len({each.entity for each in readings})) / 3,
        math.log1p(len({each.relation for each in readings})) / 3,
        len({len(each.path) for each in readings}) / 3,
        0.0 if age is None else 1 / (1 + math.log1p(age)),
    ]


def _of_dialogue(situation: Situation) -> list[float]:
    taken = situation.taken
    recalled = [*reversed(taken), *[None] * TURNS_RECALLED][:TURNS_RECALLED]
    return [
        "entity" in situation.confirmed,
        "relation" in situation.confirmed,
        min(5, situation.utterances_left) / 5,
        *(min(3, taken.count(kind)) / 2 for kind in KINDS[:4]),
        *(situation.last_retrieval == each for each in _RETRIEVALS),
        *(turn == kind for turn in recalled for kind in KINDS),
    ]


def _describe(reading: Reading, subgraph: Subgraph) -> Vectors:
    chance = reading.probability
    return np.concatenate(
        [
            [1.0, chance, _log_odds(chance), len(reading.path) - 1, _youth(reading)],
            _sketch(subgraph.relations),
            _embed_type(reading.candidate.entity.type),
            _embed_type(subgraph.tail_type),
        ],
        dtype=np.float32,
    )


def _sketch(vector: Vectors) -> Vectors:
    """A fixed projection. It is small, so that a few thousand dialogues cannot be memorised."""
    usable = len(vector) - len(vector) % _SKETCH
    return np.asarray(vector[:usable].reshape(-1, _SKETCH).sum(axis=0) / 2, np.float32)


def _embed_type(name: str | None) -> list[float]:
    code = zlib.crc32(name.encode()) if name else None
    return [0.0 if code is None else (code >> bit & 1) / 2 - 0.25 for bit in range(_TYPE_SKETCH)]


def _youth(reading: Reading) -> float:
    return HALF_GROWN / (HALF_GROWN + reading.examples)


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-3), 1 - 1e-3)
    return math.log(chance / (1 - chance)) / 3
