"""Rebuild the reply networks that ship in adapters/bases: `make base DATA=folder`.

They have seen all of Schema-Guided Dialogue and MultiWOZ, so no benchmark uses them.
"""

import argparse
from pathlib import Path

from benchmarks.default_base import BASES
from benchmarks.replies import corpora
from pliant.adapters.encoders.loading import full_name, load_encoder
from pliant.models.embeddings import CachingEncoder
from pliant.models.responses.selector import ResponseNetwork
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.responses.meta_learning import STEPS, meta_train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds sgd/ and multiwoz/")
    parser.add_argument("encoders", nargs="*", default=["english", "ngram"])
    args = parser.parse_args()
    for alias in args.encoders:
        encoder = CachingEncoder(load_encoder(full_name(alias)))
        services = corpora.multiwoz(args.data, encoder)
        for by_slot in (False, True):
            services += corpora.sgd(args.data, encoder, by_slot)
        initial, domains = (
            ResponseNetwork.untrained(encoder),
            list(map(corpora.all_dialogues, services)),
        )
        weights = meta_train(initial.weights, domains, 2 * STEPS, Checkpointer())
        trained = ResponseNetwork(encoder.name, weights)
        size = (BASES / f"{alias}-replies.safetensors").write_bytes(trained.to_bytes())
        print(f"{alias}: {size // 1000} KB")


if __name__ == "__main__":
    main()
