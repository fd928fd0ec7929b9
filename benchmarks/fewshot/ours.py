"""Pliant's own way, through the functions that the trainer calls."""

import statistics
import time

import numpy as np
import torch
from torch import Tensor

from benchmarks.fewshot.trial import Adapted, Batch, Learner, Trial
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


def meta_trained(trial: Trial) -> Featurizer:
    """On the history, as `pliant train` does it."""
    start, rounds = trial.featurize, TrainerSettings().meta_rounds
    history = trial.history.questions
    base, _ = meta_train(start.base, start.encoder, history, trial.taxonomy, rounds, Checkpointer())
    return Featurizer(base, start.encoder)


def inner_loop(trial: Trial, featurize: Featurizer, has_parents: bool = True) -> Learner:
    taxonomy, new = trial.taxonomy, trial.names[trial.known :]
    if not has_parents:
        orphans = (Relation(name, taxonomy[name].title) for name in new)
        taxonomy = Taxonomy([*taxonomy.relations.values(), *orphans])
    live = _live(trial, featurize)

    def learn(examples: Batch) -> Adapted:
        fits = fit_classifiers(new, trial.history.questions + examples.questions, live, taxonomy)
        rows = {**live.classifiers, **{name: fit.classifier for name, fit in fits.items()}}
        return _adapted(trial, ModelBundle(0, featurize, rows))

    return learn


def never_adapted(trial: Trial, featurize: Featurizer) -> Learner:
    adapted = _adapted(trial, _live(trial, featurize))
    return lambda _: adapted._replace(size=0)


def adaptation_ms(trial: Trial, featurize: Featurizer) -> float:
    """One task with 32 examples, with the search for replay and the gate's cross-validation."""
    live, examples, seconds = _live(trial, featurize), trial.examples[32].questions, []
    for name in trial.names[trial.known :]:
        questions = trial.history.questions + [each for each in examples if each.label == name]
        fit_classifiers([name], questions, live, trial.taxonomy)  # fills the cache of embeddings
        started = time.perf_counter()
        fit_classifiers([name], questions, live, trial.taxonomy)
        seconds.append(time.perf_counter() - started)
    return 1000 * statistics.median(seconds)


def alignment(trial: Trial, old: Featurizer) -> dict[str, float]:
    """Accuracy on the old relations, as the rows move from `old` to the trial's encoder."""
    before, new = _live(trial, old), trial.featurize
    anchors = draw_anchors(trial.history.questions, trial.taxonomy)
    carried = ModelBundle(0, new, carry_over(before.classifiers, old, new, anchors))
    bundles = {
        "before": before,
        "carried over": carried,
        "refitted": _live(trial, new),
        "started anew": ModelBundle(0, new, {}),
    }
    return {name: trial.old_accuracy(_adapted(trial, each)) for name, each in bundles.items()}


def _live(trial: Trial, featurize: Featurizer) -> ModelBundle:
    known = Taxonomy(trial.taxonomy[name] for name in trial.names[: trial.known])
    return ModelBundle(0, featurize, fit_all(featurize, trial.history.questions, known))


def _adapted(trial: Trial, bundle: ModelBundle) -> Adapted:
    table = bundle.table(trial.taxonomy)
    columns = np.array([table.index[name] for name in trial.names])

    def logits(batch: Batch) -> Tensor:
        features = bundle.featurize([each.text for each in batch.questions])
        return torch.from_numpy(table.logits(features)[:, columns])

    return Adapted(logits, len(table.classifiers[trial.names[-1]].to_bytes()))
