"""The three corpora, embedded, and split so that nothing of a tested domain is trained on."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pliant.adapters.files.corpora.babi import read_babi
from pliant.adapters.files.corpora.base import Logged, library_of
from pliant.adapters.files.corpora.events import by_domain
from pliant.adapters.files.corpora.multiwoz import read_multiwoz
from pliant.adapters.files.corpora.sgd import read_sgd
from pliant.adapters.files.source import Source
from pliant.models.embeddings import Encoder
from pliant.models.responses.histories import Histories
from pliant.models.training.responses.few_shot import domain_of
from pliant.models.training.responses.meta_learning import Domain

VALIDATION = ("Banks", "Buses", "Homes", "Music")
"""The families of Schema-Guided Dialogue that everything was tuned on. They are never tested."""

_DIALOGUES_A_SERVICE = 100


class Service(NamedTuple):
    name: str
    known: Domain
    """What may be trained on. Its library comes from these dialogues alone."""
    tested: Histories

    @property
    def family(self) -> str:
        return self.name.partition("_")[0]


def sgd(data: Path, encoder: Encoder, by_slot: bool = False) -> list[Service]:
    files = sorted((data / "sgd").glob("*/dialogues_*.json*"))
    services = by_domain(each for file in files for each in read_sgd(Source(str(file)), by_slot))
    drawn = {
        name: random.Random(0).sample(own, min(len(own), _DIALOGUES_A_SERVICE))
        for name, own in services.items()
    }
    return [
        _service(name, own[: len(own) // 2], own[len(own) // 2 :], encoder)
        for name, own in drawn.items()
    ]


def multiwoz(data: Path, encoder: Encoder) -> list[Service]:
    known, tested = (
        by_domain(read_multiwoz(Source(str(data / "multiwoz" / f"{split}.json.zip"))))
        for split in ("val", "test")
    )
    return [_service(name, known[name], tested[name], encoder) for name in known]


def modified_babi(data: Path, encoder: Encoder, split: str) -> Service:
    """The library is what training used. So the reply that only the test calls for is not in it."""
    folder = data / "babi_dialog_modified"
    known, tested = (
        list(read_babi(Source(str(next(folder.glob(f"*-{each}.txt*")))))) for each in ("trn", split)
    )
    return _service("babi", known, tested, encoder)


def whole(service: Service) -> Domain:
    """All its dialogues, for when it is a source."""
    (replies, known), tested = service.known, service.tested
    moved = tested._replace(
        window=tested.window + len(known.right), dialogue=tested.dialogue + known.dialogue[-1] + 1
    )
    return Domain(replies, Histories(*map(np.concatenate, zip(known, moved, strict=True))))


def _service(
    name: str, known: Sequence[Logged], tested: Sequence[Logged], encoder: Encoder
) -> Service:
    library = library_of(known)
    trained, (_, held_out) = (
        domain_of(library, [each.transcript for each in own], encoder) for own in (known, tested)
    )
    return Service(name, trained, held_out)
