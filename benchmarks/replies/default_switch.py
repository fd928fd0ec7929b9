"""Rebuild the switch that ships in adapters/bases: `make base DATA=folder`.

It is trained on graphs that were held out of the parser's training, each paired with a service of
the families that the benchmarks never test.
"""

import argparse
import random
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
import torch
from msgspec.structs import replace

from benchmarks.default_base import BASES
from benchmarks.parser.corpora import generated_sources, spider_sources
from benchmarks.parser.samples import NOW
from benchmarks.query_policy.dialogues import new_deployment
from benchmarks.replies import mixing
from benchmarks.replies.corpora import VALIDATION
from pliant.models.dialogue.switch import KINDS, switch_features
from pliant.models.dialogue.understanding import Interpreter
from pliant.models.embeddings import Vectors
from pliant.models.responses.transcripts import Exchange, StockHistory
from pliant.models.serialization import dump_tensors

ENCODERS = ("english", "ngram")

_SHOTS = (10, 1, 3, 0, 10, 2, 5)
_GENERATED_GRAPHS = 16
_QUESTIONS_PER_GRAPH = 36
_CAUTION = {"english": 0.5, "ngram": 1.0}
"""Added to a person's logit, since a wrong stock reply is worse than a hand-off."""
_PRECISION = 0.3  # of a Gaussian prior on the weights


def labelled_features(data: Path) -> Iterator[tuple[int, list[Vectors]]]:
    """Yield each utterance's kind, and its features under each encoder."""
    sources = [*spider_sources(data, True), *generated_sources("en", _GENERATED_GRAPHS, True)]
    corpora = [source.in_conversations().load(data) for source in sources]
    services = {
        n: d for n, d in mixing.sgd_services(data).items() if mixing.family_of(n) in VALIDATION
    }
    rng = random.Random(0)
    for corpus, service, shots in zip(corpora, cycle(services), cycle(_SHOTS), strict=False):
        dialogues, interpreter = services[service], Interpreter(new_deployment(corpus.graph), NOW)
        domains = [mixing.taught_domain(dialogues, shots, encoder) for encoder in ENCODERS]
        own = [sample for sample in corpus.samples if sample.query or sample.small_talk]
        others = [
            s.question
            for c in corpora
            if c is not corpus
            for s in c.samples
            if s.query and not s.previous
        ]
        asked = rng.sample(own, min(len(own), _QUESTIONS_PER_GRAPH))
        later = rng.sample(dialogues[len(dialogues) // 2 :], len(dialogues) // 2)
        foreign = mixing.foreign_to(service, services, others)
        for conversation in mixing.conversations(asked, later, foreign, rng):
            history, previous = StockHistory(), None
            for kind, sample, reply in conversation:
                text, previous = sample.question, sample.previous or previous
                found = interpreter.question(text, sample.topic, previous=previous)
                # Within a service's dialogue, small talk is the service's to answer.
                if not (sample.small_talk and history.domain):
                    yield (
                        KINDS.index(kind),
                        [
                            switch_features(
                                found, d.selector.embed(text), service, d.selector, history
                            )
                            for d in domains
                        ],
                    )
                interrupted = replace(history, is_interrupted=bool(history.domain))
                history = history.after(service, Exchange(text, reply)) if reply else interrupted


def fit(features: Vectors, kinds: np.ndarray) -> Vectors:
    inputs, labels = torch.tensor(features), torch.tensor(kinds)
    weights = torch.zeros(inputs.shape[1], len(KINDS), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=500, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        errors = torch.nn.functional.cross_entropy(inputs @ weights, labels, reduction="sum")
        total = (errors + _PRECISION * weights.square().sum() / 2) / len(labels)
        total.backward()  # type: ignore[no-untyped-call]
        return total

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    return weights.detach().numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    kinds, rows = map(np.array, zip(*labelled_features(parser.parse_args().data), strict=True))
    switches = {encoder: fit(rows[:, n], kinds) for n, encoder in enumerate(ENCODERS)}
    for encoder, weights in switches.items():
        weights[0, KINDS.index("person")] += _CAUTION[encoder]
    (BASES / "switch.safetensors").write_bytes(dump_tensors(switches))


if __name__ == "__main__":
    main()
