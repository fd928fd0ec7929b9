"""Learning how the parser's inner loop should step, for the comparison in `methods`.

A task is one graph that the network has not seen. The inner loop is run on a few of its questions,
and the likelihood of the others is differentiated through the loop, as in MAML and Meta-SGD.
"""

import random
from collections.abc import Sequence
from datetime import UTC
from pathlib import Path

import torch
from msgspec.structs import replace

from benchmarks.parser.corpora import generated_sources, spider_sources
from benchmarks.parser.samples import NOW, Corpus
from pliant.models.graph.taxonomy import Taxonomy
from pliant.models.nlu.parser import Parser
from pliant.models.training.parser.descent import (
    MetaParameters,
    descend,
    log_likelihoods,
    problem_of,
    row_names,
)
from pliant.models.training.parser.evidence import Evidence, derivation_of, evidence_of

_SUPPORT_SIZES = (4, 8, 16, 32, 32, 64)
_STEPS = 120
_QUERY_SIZE = 32
_TASKS_PER_STEP = 4
_LEARNING_RATE = 0.02
_SHRINKAGE = 0.02  # towards the plain loop, since there are few graphs to learn from
_OPAQUE_SHARE = 0.3
_MIN_QUESTIONS = 24

Task = list[Evidence]


def meta_learned(parser: Parser, data: Path) -> MetaParameters:
    """Return step sizes that are learned on graphs that the network was not trained on."""
    real = [source.load(data) for source in spider_sources(data, held_out=True)]
    generated = [*generated_sources("en", 8, True), *generated_sources("zh", 2, True)]
    shifted = [with_opaque_labels(source.load(data, 90)) for source in generated]
    tasks = [task_of(parser, corpus) for corpus in (*real, *shifted)]
    return meta_train(tasks, MetaParameters.plain(tasks[0][0].right[0].inputs.shape[1]), _STEPS)


def with_opaque_labels(corpus: Corpus) -> Corpus:
    """Hide some relations' labels, so that only labelled questions can tell what they mean."""
    rng, relations = random.Random(corpus.name), corpus.graph.taxonomy.relations
    corpus.graph.taxonomy = Taxonomy(
        replace(relation, label=f"rel {n}") if rng.random() < _OPAQUE_SHARE else relation
        for n, relation in enumerate(relations.values())
    )
    return corpus


def task_of(parser: Parser, corpus: Corpus) -> Task:
    task = []
    for sample in corpus.samples:
        encoded = parser.encode(sample.question, sample.topic, corpus.graph, NOW, UTC)
        if encoded and sample.query and (actions := derivation_of(sample.query, encoded)):
            task.append(evidence_of(encoded, [actions], []))
    return task


def meta_train(tasks: Sequence[Task], start: MetaParameters, steps: int) -> MetaParameters:
    """Return step sizes under which a few questions of a graph help most with its others."""
    rng, tasks = random.Random(0), [task for task in tasks if len(task) >= _MIN_QUESTIONS]
    meta = MetaParameters(*(tensor.clone().requires_grad_() for tensor in start))
    optimiser = torch.optim.Adam(meta, _LEARNING_RATE)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * (1 - step / steps)
        loss = _SHRINKAGE * sum(
            ((new - old) ** 2).mean() for new, old in zip(meta, start, strict=True)
        )
        for task in rng.sample(tasks, _TASKS_PER_STEP):
            drawn = rng.sample(task, len(task))
            size = min(rng.choice(_SUPPORT_SIZES), 2 * len(task) // 3)
            support, query = drawn[:size], drawn[size:][:_QUERY_SIZE]
            names = row_names(support)
            rows = descend(problem_of(support, names), names, meta)
            loss = loss - log_likelihoods(problem_of(query, names), rows).mean() / _TASKS_PER_STEP
        torch.as_tensor(loss).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(meta, 1.0)
        optimiser.step()
        optimiser.zero_grad()
    return MetaParameters(*(tensor.detach() for tensor in meta))
