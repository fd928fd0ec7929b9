"""Domains in which every reply answers a question of its own, as in a list of FAQs.

No public corpus here is such a list, so SimpleQuestions stands in: a reply is a relation's name,
and people's questions about that relation are its examples.
"""

import csv
import gzip
import random
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.questions import VALIDATION
from pliant.adapters.model_provider import BundledModels
from pliant.models.embeddings import CachingEncoder
from pliant.models.responses.transcripts import Exchange
from pliant.models.training.responses.few_shot import adapt_to_faq, adapt_to_flows, embed_domain
from pliant.models.training.responses.meta_learning import DomainData

_REPLIES = 20
_TESTED = 15
_SHOTS = (0, 1, 3)
_DRAWS = 3


def show(data: Path) -> None:
    by_relation = defaultdict(list)
    with gzip.open(data / VALIDATION, "rt", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            by_relation[row["relation"]].append(row["question"])
    common = sorted(
        name for name, asked in by_relation.items() if len(asked) > _TESTED + max(_SHOTS)
    )
    network = BundledModels("english").reply_network()
    encoder = CachingEncoder(BundledModels("english").encoder(network.encoder))
    right = defaultdict(list)
    for seed in range(_DRAWS):
        drawn = random.Random(seed).sample(common, _REPLIES)
        library = {name: " ".join(name.split("/")[-2:]).replace("_", " ") for name in drawn}

        def domain(first: int, last: int, library: dict[str, str] = library) -> DomainData:
            pairs = [(text, name) for name in library for text in by_relation[name][first:last]]
            return embed_domain(library, [(Exchange(t, n, n),) for t, n in pairs], encoder)

        tested = domain(max(_SHOTS), max(_SHOTS) + _TESTED).turns
        for shots in _SHOTS:
            for adapt in (adapt_to_faq, adapt_to_flows):
                probabilities = (
                    adapt(network.weights, domain(0, shots)).predict(tested).probabilities
                )
                right[adapt.__name__, shots].append(
                    np.mean(probabilities.argmax(-1) == tested.labels)
                )
    print(f"\n| % right of {_REPLIES} replies, with so many examples each | {_SHOTS} |")
    for method in (adapt_to_faq.__name__, adapt_to_flows.__name__):
        print(f"| {method} |", *(f"{100 * np.mean(right[method, n]):.1f} |" for n in _SHOTS))
