"""Training the ranker, the cross-encoder and the calibrator, on facts hidden from the graph.

None of them has parameters for a particular relation, so one training serves later relations too.
"""

import random
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from pliant.models.errors import InputError
from pliant.models.link_prediction.calibrator import CalibrationTask, LabelledShortlists, meta_train
from pliant.models.link_prediction.cross_encoder import CrossEncoder, fine_tune
from pliant.models.link_prediction.paths import NONE
from pliant.models.link_prediction.queries import CandidateSet, RelationContext
from pliant.models.link_prediction.ranker import Ranker, train_ranker
from pliant.models.link_prediction.shortlists import SHORTLISTED, shortlist
from pliant.models.link_prediction.sparse_graph import Ints, SparseGraph
from pliant.models.link_prediction.training_episodes import (
    RelationEpisode,
    few_shot_episodes,
    label_targets,
    query_hidden,
    triples,
)
from pliant.models.link_prediction.verbalization import FactText, Triple, corrupt, fact_text
from pliant.models.training.optimizer import Checkpointer, Tensors

_MIN_GRAPH_FACTS = 200
_MAX_HIDDEN_SHARE = 0.1
_FACTS_PER_EPISODE = 60
_MIN_EPISODES = 12
_CALIBRATION_SHARE = 0.15
_QUERIES_PER_TASK = 24


@dataclass(frozen=True)
class LinkPredictor:
    ranker: Ranker
    encoder: CrossEncoder
    calibrator: Tensors

    def weights(self) -> Tensors:
        """Return the trained tensors by their stored names. They share memory with the models."""
        parts: dict[str, Mapping[str, torch.Tensor]] = {
            "ranker": dict(self.ranker.named_parameters()),
            "scorer": self.encoder.trainable(),
            "head": self.calibrator,
        }
        return {
            f"{part}.{name}": parts[part][name].detach() for part in parts for name in parts[part]
        }


def train(
    graph: SparseGraph, max_hidden: int, encoder: CrossEncoder, checkpointer: Checkpointer
) -> LinkPredictor:
    if len(graph.facts) < _MIN_GRAPH_FACTS:
        raise InputError(
            f"training a link predictor needs {_MIN_GRAPH_FACTS} facts between entities, "
            f"and the graph has {len(graph.facts)}"
        )
    count = min(max_hidden, int(_MAX_HIDDEN_SHARE * len(graph.facts)))
    hidden = np.random.default_rng(0).permutation(graph.facts)[:count]
    ranker, _, tasks = train_scorers(graph.without(hidden), hidden, count, encoder, checkpointer)
    return LinkPredictor(ranker, encoder, meta_train(tasks, checkpointer))


def train_scorers(
    graph: SparseGraph,
    hidden: Ints,
    count: int,
    encoder: CrossEncoder,
    checkpointer: Checkpointer,
    seed: int = 0,
) -> tuple[Ranker, list[CandidateSet], list[CalibrationTask]]:
    """Train a ranker, and the cross-encoder in place, on `count` of the hidden facts.

    Return the ranker, its training data, and the tasks for meta-training the calibrator.
    """
    rng, true = random.Random(seed), triples(graph.facts) | triples(hidden)
    torch.manual_seed(seed)
    queried = np.random.default_rng(seed).permutation(hidden)[:count]
    relations, sets = np.intersect1d(queried[:, 1], graph.facts[:, 1]).tolist(), []
    for done, relation in enumerate(relations, 1):
        own = queried[queried[:, 1] == relation]
        sets += query_hidden(RelationContext(graph, relation), own, 1 + len(own) // 3, rng)
        checkpointer.advance("paths", done, len(relations))
    rng.shuffle(sets)
    episodes = list(few_shot_episodes(graph, max(_MIN_EPISODES, count // _FACTS_PER_EPISODE), rng))
    ranker_data = sets + [found for episode in episodes for found in episode.query]
    ranker = train_ranker(ranker_data, label_targets(ranker_data, true), checkpointer)

    # The calibrator must see the cross-encoder's scores for facts that it was not trained on.
    split = 1 + int(_CALIBRATION_SHARE * len(sets))
    for first in range(0, split, _QUERIES_PER_TASK):
        episodes.append(RelationEpisode([], sets[first:split][:_QUERIES_PER_TASK]))
    rng.shuffle(episodes)
    held_out = {found.query.fact(n) for found in sets[:split] for n in found.targets.tolist()}
    facts = sorted(triples(queried[np.isin(queried[:, 1], relations)]))
    examples = list(_encoder_examples(sets[split:], ranker, facts, held_out, true, rng))
    fine_tune(encoder, examples, checkpointer)
    tasks = []
    for support, query in episodes:
        labelled = label_shortlists(support, ranker, encoder) if support else None
        tasks.append(CalibrationTask(labelled, label_shortlists(query, ranker, encoder, true)))
        checkpointer.advance("shortlists", len(tasks), len(episodes))
    return ranker, ranker_data, tasks


def label_shortlists(
    sets: Sequence[CandidateSet],
    ranker: Ranker,
    encoder: CrossEncoder,
    true: Container[Triple] | None = None,
) -> LabelledShortlists:
    """Shortlist and label the candidates. By default, only the required targets are true."""
    if true is None:
        true = {found.query.fact(found.query.required) for found in sets}
    shortlists = shortlist(sets, ranker, encoder)
    return LabelledShortlists(shortlists, label_targets(sets, true, shortlists.targets))


def _encoder_examples(
    sets: Sequence[CandidateSet],
    ranker: Ranker,
    facts: Sequence[Triple],
    held_out: Container[Triple],
    true: Container[Triple],
    rng: random.Random,
) -> Iterator[tuple[FactText, bool]]:
    """Yield for each query a true fact, a hard negative and, half of the time, a corrupted fact."""
    orders = ranker.score(sets).argsort(descending=True).numpy()
    for (context, query, targets, _), order in zip(sets, orders, strict=True):
        ranked = [query.fact(target) for target in targets[order].tolist() if target != NONE]
        positives = [fact for fact in ranked if fact in true and fact not in held_out]
        negatives = [fact for fact in ranked[:SHORTLISTED] if fact not in true]
        if not (positives and negatives):
            continue
        fact = rng.choice(positives)
        yield context.verbalize(fact), True
        yield context.verbalize(rng.choice(negatives)), False
        if rng.random() < 0.5 and (corrupted := corrupt(fact, negatives, facts, true, rng)):
            false, paths_from = corrupted
            paths = context.verbalize(paths_from).paths
            yield FactText(fact_text(context.graph, false), paths), False
