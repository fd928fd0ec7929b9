import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.proposals import few_shot, graphs, links
from benchmarks.targets import Target, report, under
from pliant.adapters.encoders.loading import ENGLISH, load_encoder
from pliant.adapters.link_prediction.encoder_loader import load_cross_encoder
from pliant.models.link_prediction.calibrator import meta_train
from pliant.models.link_prediction.settings import ProposalSettings
from pliant.models.link_prediction.sparse_graph import Ints
from pliant.models.link_prediction.train import LinkPredictor, train_scorers
from pliant.models.training.optimizer import Checkpointer

_GRAPHS = {"FB15k-237": (graphs.fb15k237, 0.35), "WN18RR": (graphs.wn18rr, 0.5)}


def measure(name: str, args: argparse.Namespace) -> list[Target]:
    """Train once for both measurements, without the relations that the few-shot one holds out."""
    started, (load, min_mrr), settings = time.monotonic(), _GRAPHS[name], ProposalSettings()
    splits = load(args.data, load_encoder(ENGLISH))
    if args.validation:
        splits = splits._replace(valid=splits.valid[::2], test=splits.valid[1::2])
    graph = splits.train
    held_out, leaking = (
        few_shot.choose_held_out(graph, args.seed) if name == "FB15k-237" else ([], [])
    )

    def without(facts: Ints, relations: list[int]) -> Ints:
        return np.asarray(facts[~np.isin(facts[:, 1], relations)])

    encoder, count = load_cross_encoder(settings), int(args.scale * settings.training_facts)
    seen, hidden = (without(facts, held_out + leaking) for facts in (graph.facts, splits.valid))
    ranker, ranker_data, tasks = train_scorers(
        replace(graph, facts=seen), hidden, count, encoder, Checkpointer(), args.seed
    )
    model = LinkPredictor(ranker, encoder, meta_train(tasks, Checkpointer()))
    targets = [under(f"{name}: training, minutes", (time.monotonic() - started) / 60, 45)]
    print(targets[0], flush=True)
    targets += links.measure(name, splits, int(2000 * args.scale), model, ranker_data, min_mrr)
    if held_out:
        print(f"\n{len(held_out)} relations were held out, and {len(leaking)} that overlap")
        unseen = np.concatenate([splits.valid, splits.test])
        graph = replace(graph, facts=without(graph.facts, leaking))
        targets += few_shot.measure(graph, unseen, held_out, model, tasks)
    return targets


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks.proposals")
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=_GRAPHS, default=list(_GRAPHS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1, help="a factor on the number of facts")
    parser.add_argument("--validation", action="store_true", help="test on validation data")
    args = parser.parse_args()
    report([target for name in args.only for target in measure(name, args)])


if __name__ == "__main__":
    main()
