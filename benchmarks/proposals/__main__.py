"""Measures link prediction: `make bench-proposals DATA=folder`."""

import argparse
import random
import time
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.parts import arguments_for, run_parts
from benchmarks.proposals import few_shot, graphs, links, open_graph
from benchmarks.targets import Target, at_least, at_most, under
from pliant.adapters.encoders.loading import ENGLISH, load_encoder
from pliant.adapters.link_prediction.encoder_loader import load_cross_encoder
from pliant.models.link_prediction.maml_head import meta_train
from pliant.models.link_prediction.queries import RelationContext
from pliant.models.link_prediction.reranker import Reranker, train_encoder
from pliant.models.link_prediction.settings import ProposalSettings
from pliant.models.link_prediction.sparse_graph import Ints
from pliant.models.link_prediction.train import LinkPredictor, Scorer, calibrated, fit_ranker
from pliant.models.link_prediction.training_episodes import training_queries, triples
from pliant.models.training.optimizer import Checkpointer

_GRAPHS = {"FB15k-237": (graphs.fb15k237, 0.397), "WN18RR": (graphs.wn18rr, 0.611)}
"""Each with the MRR of commit 861fb8a, which must not fall."""
_TESTED_FACTS = 2000
_OPEN_RELATIONS = 80
_SUBJECTS_IF_FEW_RELATIONS = 300  # with 100, chance alone would give an error of over 0.05
_QUICK_SCALE = 0.15


def measure(name: str, args: argparse.Namespace) -> list[Target]:
    """Train once for all measurements, without the relations that the few-shot one holds out."""
    started, (load, min_mrr), settings = time.monotonic(), _GRAPHS[name], ProposalSettings()
    splits, scale = load(args.data, load_encoder(ENGLISH)), _QUICK_SCALE if args.quick else 1
    if args.validation:
        splits = splits._replace(valid=splits.valid[::2], test=splits.valid[1::2])
    graph = splits.train
    held_out, leaking = (
        few_shot.choose_held_out(graph, args.seed) if name == "FB15k-237" else ([], [])
    )
    seen, hidden = (_without(facts, held_out + leaking) for facts in (graph.facts, splits.valid))
    count, checkpointer = int(scale * settings.training_facts), Checkpointer()
    queries = training_queries(replace(graph, facts=seen), hidden, count, checkpointer, args.seed)
    scorer, tasks = Scorer(fit_ranker(queries, checkpointer, args.seed)), []
    model = calibrated(scorer, queries, checkpointer)
    targets = [under(f"{name}: training, minutes", (time.monotonic() - started) / 60, 45)]
    error = _open_error(splits, model, int(scale * _OPEN_RELATIONS))
    targets.append(at_most(f"{name}: expected calibration error on the open graph", error, 0.05))
    if args.reranker:
        encoder = load_cross_encoder(settings)
        tasks = train_encoder(queries, scorer.ranker, encoder, checkpointer)
        scorer = Scorer(scorer.ranker, Reranker(encoder, meta_train(tasks, checkpointer)))
    mrr = links.measure(name, splits, int(scale * _TESTED_FACTS), scorer, queries)
    targets.append(at_least(f"{name}: MRR", round(mrr, 3), min_mrr))
    if held_out:
        print(f"\n{len(held_out)} relations were held out, and {len(leaking)} that overlap")
        unseen = np.concatenate([splits.valid, splits.test])
        graph = replace(graph, facts=_without(graph.facts, leaking))
        relations = held_out[: 1 + int(scale * len(held_out))]
        targets += few_shot.measure(graph, unseen, relations, model, scorer.reranker, tasks)
    return targets


def _open_error(splits: graphs.Splits, model: LinkPredictor, relations: int) -> float:
    graph = replace(splits.train, facts=np.concatenate([splits.train.facts, splits.valid]))
    drawn = random.Random(0).sample(range(len(graph.labels)), min(len(graph.labels), relations))
    true = triples(splits.test)
    subjects = _SUBJECTS_IF_FEW_RELATIONS if len(drawn) < relations else ProposalSettings().subjects
    outcomes = [
        outcome
        for relation in drawn
        for outcome in open_graph.outcomes_of(
            RelationContext(graph, relation), model, true, subjects
        )
    ]
    error = open_graph.show_reliability(outcomes)
    open_graph.show_wrong_assumptions(outcomes)
    return error


def _without(facts: Ints, relations: list[int]) -> Ints:
    return np.asarray(facts[~np.isin(facts[:, 1], relations)])


def main() -> None:
    parser = arguments_for(__doc__, _GRAPHS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--validation", action="store_true", help="test on validation data")
    parser.add_argument("--reranker", action="store_true", help="also measure the cross-encoder")
    args = parser.parse_args()
    run_parts({name: partial(measure, name, args) for name in _GRAPHS}, args.only, args.quick)


if __name__ == "__main__":
    main()
