"""The Vowpal Wabbit baseline: online one-against-all, on word n-grams and the encoder's vector."""

import random
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from vowpalwabbit import Workspace

from benchmarks.fewshot.split import Adapted, Batch, Learner, Split
from pliant.models.embeddings import NGRAM_WIDTH
from pliant.models.relations.classifier import as_question
from pliant.models.text import words

_PASSES = 3


def wabbit(split: Split, setting: tuple[float, float]) -> Learner:
    """Learn online, with each relation's label as one more example.

    New examples are mixed with as many old ones. The fewer they are, the more each of them weighs.
    """
    rate, importance = setting
    rng = random.Random(0)

    @cache
    def line(text: str) -> str:
        dense = 4 * split.featurize([text])[0, :-NGRAM_WIDTH]
        numbers = " ".join(f"{n}:{value:.3f}" for n, value in enumerate(dense))
        return f"|words:0.3 {' '.join(filter(str.isalnum, words(text)))} |encoder {numbers}"

    def labelled(batch: Batch, columns: range) -> list[tuple[int, str]]:
        titles = [(n, as_question(split.taxonomy[split.names[n]].title)) for n in columns]
        texts = (q.text for q in batch.questions)
        return [*titles, *zip(batch.labels.tolist(), texts, strict=True)]

    def teach(model: Workspace, pairs: list[tuple[int, str]], weight: float) -> None:
        for label, text in rng.sample(pairs, len(pairs)):
            model.learn(f"{label + 1} {weight if label >= split.known else 1} {line(text)}")

    old, folder = labelled(split.history, range(split.known)), tempfile.TemporaryDirectory()
    options = f"--oaa {len(split.names)} --scores --loss_function logistic --ngram w2 -b 22"
    trained = Workspace(f"{options} --learning_rate {rate}", quiet=True)
    for _ in range(_PASSES):
        teach(trained, old, 1)
    trained.save(Path(folder.name, "model"))

    def learn(examples: Batch) -> Adapted:
        model = Workspace(f"--scores -i {Path(folder.name, 'model')}", quiet=True)
        new = labelled(examples, range(split.known, len(split.names)))
        weight = max(1, importance * (len(split.names) - split.known) / len(new))
        for _ in range(_PASSES):
            teach(model, new + rng.sample(old, max(len(new), 200)), weight)

        def logits(batch: Batch) -> Tensor:
            scores = [model.predict(line(q.text)) for q in batch.questions]
            return torch.from_numpy(np.array(scores, np.float32))

        return Adapted(logits, Path(folder.name, "model").stat().st_size)

    return learn
