"""FB15k-237 and WN18RR."""

import gzip
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pliant.models.embeddings import Encoder
from pliant.models.link_prediction.sparse_graph import Numbers, Web, name_vectors


class Splits(NamedTuple):
    train: Web
    valid: Numbers
    test: Numbers


def fb15k237(data: Path, encoder: Encoder) -> Splits:
    folder = data / "fb15k237"
    titles = dict(_rows(folder / "entity2text.txt.gz"))
    entities, relations = (
        [
            name
            for name, _ in sorted(_rows(folder / f"{kind}2id.txt.gz")[1:], key=lambda n: int(n[1]))
        ]
        for kind in ("entity", "relation")
    )
    train, valid, test = (
        np.loadtxt(folder / f"{split}2id.txt.gz", np.int64, skiprows=1)[:, [0, 2, 1]]
        for split in ("train", "valid", "test")
    )
    names = [titles[each] for each in entities]
    return Splits(
        Web(train, names, list(map(_label, relations)), name_vectors(names, encoder)), valid, test
    )


def wn18rr(data: Path, encoder: Encoder) -> Splits:
    """An entity is named by its word and its gloss."""
    folder = data / "wn18rr"
    titles, labels = (dict(_rows(folder / f"{n}2text.txt.gz")) for n in ("entity", "relation"))
    entities, relations = ({name: n for n, name in enumerate(each)} for each in (titles, labels))
    train, valid, test = (
        np.array(
            [
                (entities[s], relations[r], entities[o])
                for s, r, o in _rows(folder / f"{split}.tsv.gz")
            ]
        )
        for split in ("train", "dev", "test")
    )
    names = list(titles.values())
    return Splits(
        Web(train, names, list(labels.values()), name_vectors(names, encoder)), valid, test
    )


def _label(relation: str) -> str:
    """The last words of each of its steps."""
    return " ".join(step.rpartition("/")[2].replace("_", " ") for step in relation.split("."))


def _rows(path: Path) -> list[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [line.rstrip("\n").split("\t") for line in file]
