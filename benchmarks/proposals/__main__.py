import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.proposals import graphs, links, young
from benchmarks.targets import Target, report, under
from pliant.adapters.encoders.loading import ENGLISH, load_encoder
from pliant.adapters.link_prediction.encoder_loader import load_scorer
from pliant.models.link_prediction.calibrator import meta_train
from pliant.models.link_prediction.settings import ProposalSettings
from pliant.models.link_prediction.sparse_graph import Numbers
from pliant.models.link_prediction.train import Proposer, prepare
from pliant.models.training.optimizer import Checkpointer

_GRAPHS = {"FB15k-237": (graphs.fb15k237, 0.35), "WN18RR": (graphs.wn18rr, 0.5)}


def measure(name: str, args: argparse.Namespace) -> list[Target]:
    """One training serves both parts, so it never meets the held-out relations."""
    started, (load, bar), settings = time.monotonic(), _GRAPHS[name], ProposalSettings()
    splits = load(args.data, load_encoder(ENGLISH))
    if args.validation:
        splits = splits._replace(valid=splits.valid[::2], test=splits.valid[1::2])
    web = splits.train
    held_out, near = young.choose(web, args.seed) if name == "FB15k-237" else ([], [])

    def without(facts: Numbers, relations: list[int]) -> Numbers:
        return np.asarray(facts[~np.isin(facts[:, 1], relations)])

    scorer, count = load_scorer(settings), int(args.scale * settings.training_facts)
    seen, hidden = (without(each, held_out + near) for each in (web.facts, splits.valid))
    ranker, practice, tasks = prepare(
        replace(web, facts=seen), hidden, count, scorer, Checkpointer(), args.seed
    )
    proposer = Proposer(ranker, scorer, meta_train(tasks, Checkpointer()))
    targets = [under(f"{name}: training, minutes", (time.monotonic() - started) / 60, 45)]
    print(targets[0], flush=True)
    targets += links.measure(name, splits, int(2000 * args.scale), proposer, practice, bar)
    if held_out:
        print(f"\n{len(held_out)} relations were held out, with {len(near)} near them")
        unseen = np.concatenate([splits.valid, splits.test])
        targets += young.measure(
            replace(web, facts=without(web.facts, near)), unseen, held_out, proposer, tasks
        )
    return targets


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks.proposals")
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=_GRAPHS, default=list(_GRAPHS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1, help="less for a quick look")
    parser.add_argument("--validation", action="store_true", help="test on half of that split")
    args = parser.parse_args()
    report([target for name in args.only for target in measure(name, args)])


if __name__ == "__main__":
    main()
