"""Ranks on the standard test split, with ablations, and the calibration of the confidences."""

import random
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from benchmarks.proposals.graphs import Splits
from benchmarks.proposals.ranking import FilteredTests, average_precision, ranks, reranked, summary
from benchmarks.targets import Target, at_least
from pliant.models.embeddings import Vectors
from pliant.models.link_prediction.calibrator import calibrated_logits
from pliant.models.link_prediction.features import NAME_FEATURES
from pliant.models.link_prediction.predict import PredictionRequest, predict_links
from pliant.models.link_prediction.queries import CandidateSet, RelationContext
from pliant.models.link_prediction.ranker import MASKED_LOGIT, train_ranker
from pliant.models.link_prediction.settings import ProposalSettings
from pliant.models.link_prediction.shortlists import shortlist
from pliant.models.link_prediction.sparse_graph import Ints
from pliant.models.link_prediction.train import LinkPredictor
from pliant.models.link_prediction.training_episodes import label_targets, triples
from pliant.models.link_prediction.verbalization import Triple
from pliant.models.training.optimizer import Checkpointer

_DEFAULTS = ProposalSettings()
_THRESHOLD = _DEFAULTS.believed_above
_BIN_EDGES = (0, 0.1, 0.3, 0.5, 0.7, _THRESHOLD, 1.001)
_OPEN_RELATIONS = 8


def measure(
    name: str,
    splits: Splits,
    count: int,
    model: LinkPredictor,
    ranker_data: Sequence[CandidateSet],
    min_mrr: float,
) -> list[Target]:
    graph, unseen = splits.train, np.concatenate([splits.valid, splits.test])
    facts = np.random.default_rng(0).permutation(splits.test)[:count]
    filtered, true = FilteredTests(unseen), triples(graph.facts) | triples(unseen)
    contexts = [RelationContext(graph, relation) for relation in np.unique(facts[:, 1]).tolist()]
    pairs = [pair for c in contexts for pair in filtered.make(c, facts[facts[:, 1] == c.relation])]
    tests, nameless_tests = zip(*pairs, strict=True)
    sets = [test.candidates for test in tests]
    before = ranks(tests, model.ranker.score(sets).numpy())
    shortlists = shortlist(sets, model.ranker, model.encoder)
    targets, logits = shortlists.targets.numpy(), calibrated_logits(model.calibrator, shortlists)
    ranker_logits, encoder_logits = shortlists.inputs[..., :2].permute(2, 0, 1).numpy()

    labels = label_targets(ranker_data, true - triples(splits.test))
    path_ranker = train_ranker(list(map(_without_names, ranker_data)), labels, Checkpointer())
    nameless = [_without_names(test.candidates) for test in nameless_tests]
    path_scores = path_ranker.score(nameless).numpy()
    results = {
        "Pliant": (reranked(tests, before, targets, logits.numpy()), logits.numpy()),
        "Paths and name vectors": (before, ranker_logits),
        "Paths alone": (
            ranks(nameless_tests, path_scores),
            _gather(targets, nameless, path_scores),
        ),
        "The language model alone, on the shortlist": (
            reranked(tests, before, targets, encoder_logits),
            encoder_logits,
        ),
    }
    is_true = targets == np.array([[test.answer] for test in tests])
    print(f"\n| {name} | MRR | MR | Hits@1 | @3 | @10 | MAP |")
    for method, (found, scores) in results.items():
        print(f"| {method} | {summary(found)} | {_map_by_relation(sets, is_true, scores):.3f} |")
    precision = _show_calibration(is_true, torch.sigmoid(logits).numpy())
    sampled = random.Random(0).sample(contexts, min(len(contexts), _OPEN_RELATIONS))
    show_outcomes([outcome for context in sampled for outcome in outcomes_of(context, model, true)])
    return [
        at_least(f"{name}: MRR", float((1 / results["Pliant"][0]).mean()), min_mrr),
        at_least(f"{name}: % true above the threshold, among hard negatives", precision, 95),
    ]


def outcomes_of(
    context: RelationContext, model: LinkPredictor, true: set[Triple]
) -> list[tuple[float, bool]]:
    """Predict as `pliant propose` does. Return each confidence, and whether the fact is true."""
    request = PredictionRequest(_DEFAULTS.subjects, _DEFAULTS.least_belief)
    links = predict_links(context, model, request)
    return [(p.confidence, (p.subject, context.relation, p.object) in true) for p in links]


def show_outcomes(outcomes: Sequence[tuple[float, bool]]) -> None:
    """Print lower bounds on precision: a fact that is in no split counts as false."""
    for threshold in (0, 0.5, _THRESHOLD):
        above = [outcome for outcome in outcomes if outcome[0] > threshold]
        expected, true = (sum(outcome[n] for outcome in above) for n in (0, 1))
        found = f"{true} true of {len(above)}, where the confidences add up to {expected:.0f}"
        print(f"On the open graph, above {threshold}: {found}", flush=True)


def _show_calibration(is_true: NDArray[np.bool], confidences: Vectors) -> float:
    """Print a reliability table of the shortlists, and return the % true above the threshold."""
    bins = np.digitize(confidences, _BIN_EDGES)
    for in_bin in (bins == n for n in np.unique(bins)):
        predicted, observed = confidences[in_bin].mean(), is_true[in_bin].mean()
        print(f"Confidence {predicted:.2f}: {observed:.2f} true, of {in_bin.sum():,}")
    above = is_true[confidences > _THRESHOLD]
    recall = above.sum() / len(is_true)
    print(f"Above {_THRESHOLD}: {above.sum()} true of {len(above)}; recall {recall:.3f}")
    return 100 * float(above.sum()) / max(1, len(above))


def _without_names(candidates: CandidateSet) -> CandidateSet:
    features = candidates.features.copy()
    features[:, NAME_FEATURES] = 0
    return candidates._replace(features=features)


def _gather(targets: Ints, sets: Sequence[CandidateSet], scores: Vectors) -> Vectors:
    """Look up the shortlisted `targets` in the scores of other candidate sets."""
    is_same = targets[..., None] == np.stack([found.targets for found in sets])[:, None]
    return np.asarray(np.where(is_same, scores[:, None], MASKED_LOGIT).max(-1))


def _map_by_relation(
    sets: Sequence[CandidateSet], is_true: NDArray[np.bool], scores: Vectors
) -> float:
    """Return the mean, over relations, of the average precision among shortlisted candidates."""
    relations = np.array([found.query.hop // 2 for found in sets])
    masks = [relations == relation for relation in np.unique(relations[is_true.any(1)])]
    return float(np.mean([average_precision(is_true[m].ravel(), scores[m].ravel()) for m in masks]))
