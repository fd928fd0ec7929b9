"""The versioner replays only some of its stored deltas, and must get what all of them give."""

import random

import pytest

from pliant.models.graph.deltas import Declaration, FactDelta, Stamp, Value
from pliant.models.graph.elements import Entity, Fact
from pliant.models.graph.subject_history import SubjectHistory
from pliant.streams.events.internal import Versioned
from pliant.streams.processors import delta_store, graph_versioner
from pliant.streams.processors.graph_versioner import GraphVersioner


def random_delta(rng, number, ending_share):
    stamp, subject = Stamp(rng.randrange(100), number, str(number)), rng.choice("abc")
    if rng.random() < 0.1:
        return Declaration(stamp, "entity", subject, {"name": rng.choice(["Ada", "Bo", None])})
    relation, object_ = rng.choice("pqr"), rng.choice(["x", "y", "5", Value(5)])
    start, end = rng.choice([None, 10, 50]), rng.choice([None, 60, 90])
    if rng.random() >= ending_share:
        return FactDelta(stamp, "add", subject, relation, object_, start, end, True)
    op, relation, object_ = rng.choice(
        [
            ("set", relation, object_),
            ("remove", relation, object_),
            ("remove", relation, None),
            ("remove", None, None),
        ]
    )
    return FactDelta(stamp, op, subject, relation, object_, start, None, True)


def latest(elements):
    """Return the last form of each entity, and of each fact that was not withdrawn."""
    entities = {e.id: e for e in elements if isinstance(e, Entity)}
    facts = {(e.subject, e.relation, e.object, e.start): e for e in elements if isinstance(e, Fact)}
    return entities, {fact for fact in facts.values() if fact.start < fact.end}


@pytest.mark.parametrize("seed", range(30))
def test_batches_repeats_restarts_and_colliding_hashes_change_nothing(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(delta_store, "_BLOCK", 8)
    monkeypatch.setattr(graph_versioner, "_LONG_HISTORY", rng.choice([2, 16]))
    if seed % 2:
        monkeypatch.setattr(delta_store, "_SUBJECT_BITS", 0)
        monkeypatch.setattr(delta_store, "_RELATIONS", 2)
    share = rng.choice([0.02, 0.1, 0.5])
    deltas = [random_delta(rng, number, share) for number in range(200)]
    versioner, published, position = GraphVersioner(), [], 0
    while batch := deltas[max(0, position - 2) : (position := position + rng.choice([1, 1, 20]))]:
        outputs = versioner.version(versioner.unseen(batch), position)
        published += (event.element for _, _, event in outputs if isinstance(event, Versioned))
        if rng.random() < 0.1:
            state, parts = versioner.dump_parts()
            (versioner := GraphVersioner()).restore_parts(state, list(parts))
    expected = [
        element
        for subject in "abc"
        for element in SubjectHistory(subject).extend(d for d in deltas if d.subject == subject)
    ]
    assert latest(published) == latest(expected)
    assert versioner.counts() == {"deltas": 200}
