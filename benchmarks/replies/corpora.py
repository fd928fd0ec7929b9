"""The three corpora, embedded, and split so that nothing of a test domain is trained on."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pliant.adapters.files.corpora.babi import read_babi
from pliant.adapters.files.corpora.base import LoggedDialogue, build_library
from pliant.adapters.files.corpora.events import by_domain
from pliant.adapters.files.corpora.multiwoz import read_multiwoz
from pliant.adapters.files.corpora.sgd import read_sgd
from pliant.adapters.files.source import Source
from pliant.models.embeddings import Encoder
from pliant.models.responses.histories import Histories
from pliant.models.training.responses.few_shot import embed_domain
from pliant.models.training.responses.meta_learning import DomainData

VALIDATION = ("Banks", "Buses", "Homes", "Music")
"""The families of Schema-Guided Dialogue that everything was tuned on. They are never tested."""

_DIALOGUES_PER_SERVICE = 100


class Service(NamedTuple):
    """One domain of a corpus."""

    name: str
    train: DomainData
    """The training dialogues, and a library that was built from them alone."""
    test: Histories

    @property
    def family(self) -> str:
        return self.name.partition("_")[0]


def sgd(data: Path, encoder: Encoder, by_slot: bool = False) -> list[Service]:
    files = sorted((data / "sgd").glob("*/dialogues_*.json*"))
    services = by_domain(d for file in files for d in read_sgd(Source(str(file)), by_slot))
    drawn = {
        name: random.Random(0).sample(dialogues, min(len(dialogues), _DIALOGUES_PER_SERVICE))
        for name, dialogues in services.items()
    }
    return [
        _service(name, dialogues[: len(dialogues) // 2], dialogues[len(dialogues) // 2 :], encoder)
        for name, dialogues in drawn.items()
    ]


def multiwoz(data: Path, encoder: Encoder) -> list[Service]:
    train, test = (
        by_domain(read_multiwoz(Source(str(data / "multiwoz" / f"{split}.json.zip"))))
        for split in ("val", "test")
    )
    return [_service(name, train[name], test[name], encoder) for name in train]


def modified_babi(data: Path, encoder: Encoder, split: str) -> Service:
    """The library comes from the training split, so it lacks a reply that only the test needs."""
    folder = data / "babi_dialog_modified"
    train, test = (
        list(read_babi(Source(str(next(folder.glob(f"*-{name}.txt*")))))) for name in ("trn", split)
    )
    return _service("babi", train, test, encoder)


def all_dialogues(service: Service) -> DomainData:
    """Join a service's two splits, for meta-training on it when another service is tested."""
    (replies, train), test = service.train, service.test
    shifted = test._replace(
        window=test.window + len(train.labels), dialogue=test.dialogue + train.dialogue[-1] + 1
    )
    return DomainData(replies, Histories(*map(np.concatenate, zip(train, shifted, strict=True))))


def _service(
    name: str, train: Sequence[LoggedDialogue], test: Sequence[LoggedDialogue], encoder: Encoder
) -> Service:
    library = build_library(train)
    data, (_, held_out) = (
        embed_domain(library, [d.transcript for d in split], encoder) for split in (train, test)
    )
    return Service(name, data, held_out)
