import argparse
import random
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch

from benchmarks.questions import TEST
from benchmarks.replies import corpora, graph_questions, tables
from benchmarks.replies.corpora import VALIDATION, Service, whole
from benchmarks.replies.trial import Trial, run
from benchmarks.targets import report
from pliant.adapters.encoders.loading import full_name, load_encoder
from pliant.models.embeddings import CachingEncoder, Encoder
from pliant.models.training.responses.meta_learning import STEPS
from tests.harness.processes import tests_pass

_SHOTS = (1, 5, 10)


def on_sgd(
    name: str, services: Sequence[Service], seed: int, folds: int, is_validation: bool
) -> Iterator[Trial]:
    """A family is left out with all its services, and with the other families of its fold."""
    families = sorted({each.family for each in services} - set(VALIDATION))
    random.Random(seed).shuffle(families)
    for out in [VALIDATION] if is_validation else [families[n::folds] for n in range(folds)]:
        sources = [whole(each) for each in services if each.family not in out]
        targets = [each for each in services if each.family in out]
        yield Trial(name, seed, sources, targets, _SHOTS, STEPS, 0.3)


def trials(data: Path, encoder: Encoder, args: argparse.Namespace) -> Iterator[Trial]:
    sgd, multiwoz = corpora.sgd(data, encoder), corpora.multiwoz(data, encoder)
    babi = corpora.modified_babi(data, encoder, "dev" if args.validation else "tst")
    unrelated = [whole(each) for each in sgd if each.family in VALIDATION]
    for seed in args.seeds:
        yield from on_sgd(tables.SGD, sgd, seed, args.folds, args.validation)
        for target in () if args.validation else multiwoz:
            others = [whole(each) for each in multiwoz if each is not target]
            yield Trial(
                tables.MULTIWOZ, seed, 3 * others + unrelated, [target], _SHOTS, STEPS // 2, 0.3
            )
        yield Trial(tables.BABI, seed, [babi.known], [babi], [128], STEPS // 2, 0.2)
    by_slot = corpora.sgd(data, encoder, by_slot=True)
    for trial in on_sgd(
        f"{tables.SGD}, by slot", by_slot, args.seeds[0], args.folds, args.validation
    ):
        yield trial._replace(shots=_SHOTS[-1:])


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks.replies")
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--folds", type=int, default=3, help="13 leaves one family out at a time")
    parser.add_argument("--encoder", default="english")
    parser.add_argument("--validation", action="store_true", help="on what may be tuned on")
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--plot", type=Path, help="draw the curves into this file")
    args = parser.parse_args()
    encoder = CachingEncoder(load_encoder(full_name(args.encoder)))
    with ProcessPoolExecutor(
        args.processes, get_context("spawn"), torch.set_num_threads, (1,)
    ) as pool:
        results = [
            each for found in pool.map(run, trials(args.data, encoder, args)) for each in found
        ]
    targets = tables.show(results)
    if args.plot:
        tables.plot(results, args.plot)
    with tempfile.TemporaryDirectory() as folder:
        runs = [graph_questions.measure(args.data / TEST, Path(folder), n) for n in args.seeds]
    means = {name: np.mean([each[name] for each in runs], axis=0) for name in runs[0]}
    tables.print_table("Graph questions, the first reading", means)
    report([*targets, tests_pass("from ten dialogues to a running bot, tests", "tests/replies")])


if __name__ == "__main__":
    main()
