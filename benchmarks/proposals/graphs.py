"""Loading the standard link-prediction benchmarks FB15k-237 and WN18RR."""

import gzip
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pliant.models.embeddings import Encoder
from pliant.models.link_prediction.sparse_graph import Ints, SparseGraph, embed_names


class Splits(NamedTuple):
    train: SparseGraph
    valid: Ints
    test: Ints


def fb15k237(data: Path, encoder: Encoder) -> Splits:
    folder = data / "fb15k237"

    def ids(kind: str) -> list[str]:
        rows = _read_tsv(folder / f"{kind}2id.txt.gz")[1:]
        return [id_ for id_, _ in sorted(rows, key=lambda row: int(row[1]))]

    titles = dict(_read_tsv(folder / "entity2text.txt.gz"))
    train, valid, test = (
        np.loadtxt(folder / f"{split}2id.txt.gz", np.int64, skiprows=1)[:, [0, 2, 1]]
        for split in ("train", "valid", "test")
    )
    names, labels = [titles[id_] for id_ in ids("entity")], list(map(_label, ids("relation")))
    return Splits(SparseGraph(train, names, labels, embed_names(names, encoder)), valid, test)


def wn18rr(data: Path, encoder: Encoder) -> Splits:
    """An entity is named by its word and its gloss."""
    folder = data / "wn18rr"
    titles, texts = (dict(_read_tsv(folder / f"{n}2text.txt.gz")) for n in ("entity", "relation"))
    entities, relations = ({id_: n for n, id_ in enumerate(ids)} for ids in (titles, texts))
    train, valid, test = (
        np.array([(entities[s], relations[r], entities[o]) for s, r, o in _read_tsv(file)])
        for file in (folder / f"{split}.tsv.gz" for split in ("train", "dev", "test"))
    )
    names, labels = list(titles.values()), list(texts.values())
    return Splits(SparseGraph(train, names, labels, embed_names(names, encoder)), valid, test)


def _label(relation: str) -> str:
    """Turn a Freebase id such as `/a/b/place_lived./c/location` into "place lived location"."""
    return " ".join(step.rpartition("/")[2].replace("_", " ") for step in relation.split("."))


def _read_tsv(path: Path) -> list[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [line.rstrip("\n").split("\t") for line in file]
