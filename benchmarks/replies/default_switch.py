"""Rebuild the switch that ships in adapters/bases: `make base DATA=folder`.

It is trained on graphs that were held out of the parser's training. Each is paired with a service
of the families that the benchmarks never test, and with a model-written list of FAQs.
"""

import argparse
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace

from benchmarks.default_base import BASES
from benchmarks.parser.corpora import generated_sources, spider_sources
from benchmarks.parser.samples import NOW
from benchmarks.query_policy.dialogues import new_deployment
from benchmarks.replies import mixing
from benchmarks.replies.corpora import VALIDATION
from pliant.adapters.files.corpora.base import LoggedDialogue
from pliant.models.dialogue.switch import KINDS, switch_features
from pliant.models.dialogue.understanding import Interpreter
from pliant.models.embeddings import Vectors
from pliant.models.responses.transcripts import Exchange, StockHistory
from pliant.models.serialization import dump_tensors
from pliant.models.training.questions.sample import Sample

ENCODERS = ("english", "ngram")

_SHOTS = (10, 1, 3, 10, 2, 5)
_FAQ_SHOTS = (0, 3, 8, 0, 15)
_FAQS_LEFT_OUT = 2  # replies, whose questions are then for a person
_GENERATED_GRAPHS = 16
_QUESTIONS_PER_GRAPH = 36
_CAUTION = {"english": 0.5, "ngram": 1.0}
"""Added to a person's logit, since a wrong stock reply is worse than a hand-off."""
_PRECISION = 0.3  # of a Gaussian prior on the weights


class Setting(NamedTuple):
    """A domain's dialogues, of which it is fitted on the first `shots`, and what it is asked."""

    known: Sequence[LoggedDialogue]
    shots: int
    conversations: Iterable[list[mixing.Utterance]]


def labelled_features(data: Path) -> Iterator[tuple[int, list[Vectors]]]:
    """Yield each utterance's kind, and its features under each encoder."""
    sources = [*spider_sources(data, True), *generated_sources("en", _GENERATED_GRAPHS, True)]
    corpora, rng = [source.in_conversations().load(data) for source in sources], random.Random(0)
    services = {
        n: d for n, d in mixing.sgd_services(data).items() if mixing.family_of(n) in VALIDATION
    }
    settings = zip(
        cycle(services), cycle(_SHOTS), cycle(mixing.faq_lists().values()), cycle(_FAQ_SHOTS)
    )
    for corpus, (service, shots, faqs, faq_shots) in zip(corpora, settings, strict=False):
        interpreter = Interpreter(new_deployment(corpus.graph), NOW)
        own = [sample for sample in corpus.samples if sample.query or sample.small_talk]
        asked = rng.sample(own, min(len(own), _QUESTIONS_PER_GRAPH))
        others = [
            s.question
            for c in corpora
            if c is not corpus
            for s in c.samples
            if s.query and not s.previous
        ]
        foreign, half = mixing.foreign_to(service, services, others), len(services[service]) // 2
        later = rng.sample(services[service][half:], half)
        flows = Setting(
            services[service][:half], shots, mixing.conversations(asked, later, foreign, rng)
        )
        for setting in (flows, _faq_setting(faqs, faq_shots, asked, foreign, rng)):
            yield from _features(setting, interpreter)


def _faq_setting(
    faqs: Sequence[LoggedDialogue],
    shots: int,
    questions: Sequence[Sample],
    foreign: Sequence[str],
    rng: random.Random,
) -> Setting:
    left_out = rng.sample(sorted({d.turns[0].reply or "" for d in faqs}), _FAQS_LEFT_OUT)
    known = [d for d in rng.sample(faqs, len(faqs)) if d.turns[0].reply not in left_out]
    unanswered = [d.turns[0].said for d in faqs if d.turns[0].reply in left_out]
    utterances = [
        *(mixing.Utterance("query", sample) for sample in questions),
        *(mixing.Utterance("stock", Sample(d.turns[0].said, None)) for d in known[shots:]),
        *(
            mixing.Utterance("person", Sample(t, None))
            for t in (*rng.sample(unanswered, 4), *rng.sample(foreign, 3))
        ),
    ]
    return Setting(known, shots, [rng.sample(utterances, len(utterances))])


def _features(setting: Setting, interpreter: Interpreter) -> Iterator[tuple[int, list[Vectors]]]:
    domains = [mixing.taught_domain(setting.known, setting.shots, encoder) for encoder in ENCODERS]
    for conversation in setting.conversations:
        history, previous = StockHistory(), None
        for kind, sample, reply in conversation:
            text, previous = sample.question, sample.previous or previous
            found = interpreter.question(text, sample.topic, previous=previous)
            # Within a service's dialogue, small talk is the service's to answer.
            if not (sample.small_talk and history.domain):
                yield (
                    KINDS.index(kind),
                    [
                        switch_features(found, d.selector.embed(text), d.name, d.selector, history)
                        for d in domains
                    ],
                )
            interrupted = replace(history, is_interrupted=bool(history.domain))
            history = (
                history.after(domains[0].name, Exchange(text, reply)) if reply else interrupted
            )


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
