import argparse
import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from pathlib import Path

import torch

from benchmarks.replies import corpora, faq, mixed, tables
from benchmarks.replies.corpora import VALIDATION, Service, all_dialogues
from benchmarks.replies.experiment import Experiment, run
from benchmarks.targets import Target, report
from pliant.adapters.encoders.loading import full_name, load_encoder
from pliant.models.embeddings import CachingEncoder, Encoder
from pliant.models.training.responses.meta_learning import STEPS
from tests.harness.processes import tests_pass

_SHOTS = (1, 5, 10)
_TESTS = (
    "tests/models/responses",
    "tests/adapters/files/test_responses.py",
    "tests/streams/controller/test_response_domains.py",
    "tests/streams/controller/test_transcripts.py",
)


def sgd_folds(
    name: str, services: Sequence[Service], seed: int, folds: int, is_validation: bool
) -> Iterator[Experiment]:
    """Fold by family, so that `Hotels_1` is never trained on when `Hotels_2` is tested."""
    families = sorted({service.family for service in services} - set(VALIDATION))
    random.Random(seed).shuffle(families)
    for held_out in [VALIDATION] if is_validation else [families[n::folds] for n in range(folds)]:
        sources = [all_dialogues(service) for service in services if service.family not in held_out]
        targets = [service for service in services if service.family in held_out]
        yield Experiment(name, seed, sources, targets, _SHOTS, STEPS, 0.3)


def experiments(data: Path, encoder: Encoder, args: argparse.Namespace) -> Iterator[Experiment]:
    sgd, multiwoz = corpora.sgd(data, encoder), corpora.multiwoz(data, encoder)
    babi = corpora.modified_babi(data, encoder, "dev" if args.validation else "tst")
    unrelated = [all_dialogues(service) for service in sgd if service.family in VALIDATION]
    for seed in args.seeds:
        yield from sgd_folds(tables.SGD, sgd, seed, args.folds, args.validation)
        for target in () if args.validation else multiwoz:
            others = [all_dialogues(service) for service in multiwoz if service is not target]
            sources = 3 * others + unrelated
            yield Experiment(tables.MULTIWOZ, seed, sources, [target], _SHOTS, STEPS // 2, 0.3)
        yield Experiment(tables.BABI, seed, [babi.train], [babi], [128], STEPS // 2, 0.2)
    name, by_slot = f"{tables.SGD}, by slot", corpora.sgd(data, encoder, by_slot=True)
    for experiment in sgd_folds(name, by_slot, args.seeds[0], args.folds, args.validation):
        yield experiment._replace(shots=_SHOTS[-1:])


def domain_targets(args: argparse.Namespace) -> list[Target]:
    encoder = CachingEncoder(load_encoder(full_name(args.encoder)))
    with ProcessPoolExecutor(
        args.processes, get_context("spawn"), torch.set_num_threads, (1,)
    ) as pool:
        results = list(chain.from_iterable(pool.map(run, experiments(args.data, encoder, args))))
    targets = tables.show(results)
    if args.plot:
        tables.plot(results, args.plot)
    return [*targets, tests_pass("from ten dialogues to a running bot, tests", *_TESTS)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks.replies")
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--folds", type=int, default=3, help="13 leaves one family out at a time")
    parser.add_argument("--encoder", default="english")
    parser.add_argument("--validation", action="store_true", help="test on validation data")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--plot", type=Path, help="draw the curves into this file")
    parser.add_argument("--only", choices=("mixed", "domains"), help="run one part")
    parser.add_argument("--quick", action="store_true", help="a sample of `mixed` alone")
    args = parser.parse_args()
    targets = [] if args.only == "domains" else mixed.measure(args.data, args.quick)
    if args.only != "domains":
        faq.show(args.data)
    if not (args.quick or args.only == "mixed"):
        targets += domain_targets(args)
    report(targets)


if __name__ == "__main__":
    main()
