"""Pliant's own method, through the functions that the trainer calls."""

import statistics
import time

import numpy as np
import torch
from torch import Tensor

from benchmarks.fewshot.split import Adapted, Batch, Learner, Split
from pliant.models.graph.elements import Relation
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.registry.bundle import ModelBundle
from pliant.models.relations.featurizer import Featurizer
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.relations.encoder_migration import carry_over, draw_anchors
from pliant.models.training.relations.few_shot import fit_classifiers
from pliant.models.training.relations.holdout import fit_all
from pliant.models.training.relations.meta_learning import meta_train
from pliant.streams.runtime.settings import TrainerSettings


def meta_trained(split: Split) -> Featurizer:
    """Meta-train a base model on the history, as `pliant train` does."""
    start, rounds = split.featurize, TrainerSettings().meta_rounds
    history = split.history.questions
    base, _ = meta_train(start.base, start.encoder, history, split.taxonomy, rounds, Checkpointer())
    return Featurizer(base, start.encoder)


def inner_loop(split: Split, featurize: Featurizer, has_parents: bool = True) -> Learner:
    taxonomy, new = split.taxonomy, split.names[split.known :]
    if not has_parents:
        orphans = (Relation(name, taxonomy[name].title) for name in new)
        taxonomy = Taxonomy([*taxonomy.relations.values(), *orphans])
    live = _live(split, featurize)

    def learn(examples: Batch) -> Adapted:
        fits = fit_classifiers(new, split.history.questions + examples.questions, live, taxonomy)
        classifiers = {**live.classifiers, **{key: fit.classifier for key, fit in fits.items()}}
        return _adapted(split, ModelBundle(0, featurize, classifiers))

    return learn


def never_adapted(split: Split, featurize: Featurizer) -> Learner:
    adapted = _adapted(split, _live(split, featurize))
    return lambda _: adapted._replace(size=0)


def adaptation_ms(split: Split, featurize: Featurizer) -> float:
    """Time one task's fit to 32 examples, with replay and the gate's cross-validation."""
    live, examples, seconds = _live(split, featurize), split.examples[32].questions, []
    for name in split.names[split.known :]:
        questions = split.history.questions + [q for q in examples if q.label == name]
        fit_classifiers([name], questions, live, split.taxonomy)  # fills the cache of embeddings
        started = time.perf_counter()
        fit_classifiers([name], questions, live, split.taxonomy)
        seconds.append(time.perf_counter() - started)
    return 1000 * statistics.median(seconds)


def alignment(split: Split, old: Featurizer) -> dict[str, float]:
    """Return the accuracy on old relations, for each way to move from `old` to a new encoder."""
    before, new = _live(split, old), split.featurize
    anchors = draw_anchors(split.history.questions, split.taxonomy)
    carried = ModelBundle(0, new, carry_over(before.classifiers, old, new, anchors))
    bundles = {
        "before": before,
        "carried over": carried,
        "refitted": _live(split, new),
        "started anew": ModelBundle(0, new, {}),
    }
    return {name: split.old_accuracy(_adapted(split, bundle)) for name, bundle in bundles.items()}


def _live(split: Split, featurize: Featurizer) -> ModelBundle:
    known = Taxonomy(split.taxonomy[name] for name in split.names[: split.known])
    return ModelBundle(0, featurize, fit_all(featurize, split.history.questions, known))


def _adapted(split: Split, bundle: ModelBundle) -> Adapted:
    table = bundle.table(split.taxonomy)
    columns = np.array([table.index[name] for name in split.names])

    def logits(batch: Batch) -> Tensor:
        features = bundle.featurize([q.text for q in batch.questions])
        return torch.from_numpy(table.logits(features)[:, columns])

    return Adapted(logits, len(table.classifiers[split.names[-1]].to_bytes()))
