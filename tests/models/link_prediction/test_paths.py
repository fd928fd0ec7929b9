"""Path search, rule mining, features, negative examples, the calibrator and the metrics."""

import math
import random
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.proposals.ranking import rank_of
from pliant.models.link_prediction.features import FEATURES, NAME_FEATURES
from pliant.models.link_prediction.maml_head import (
    HeadTask,
    LabelledShortlists,
    adapt,
    head_loss,
    meta_train,
    untrained_head,
)
from pliant.models.link_prediction.path_rules import mine_rules
from pliant.models.link_prediction.paths import NONE, paths_between
from pliant.models.link_prediction.queries import LinkQuery, RelationContext
from pliant.models.link_prediction.shortlists import HEAD_INPUTS, Shortlists
from pliant.models.link_prediction.sparse_graph import SparseGraph
from pliant.models.link_prediction.training_episodes import few_shot_episodes
from pliant.models.link_prediction.verbalization import corrupt
from pliant.models.training.optimizer import Checkpointer
from tests.models.link_prediction.people import ARRIVAL, CITIZEN, FACTS, graph_of

ENTITY = st.integers(0, 5)


@given(
    st.sets(st.tuples(ENTITY, st.integers(0, 1), ENTITY), min_size=1, max_size=20),
    st.integers(1, 8),
)
def test_the_paths_are_those_that_a_plain_search_finds_around_the_hubs(facts, hub_degree):
    graph = SparseGraph(np.array(sorted(facts)), "abcdef", "rs", np.zeros((6, 0)), hub_degree)
    edges = [(s, 2 * r, o) for s, r, o in facts] + [(o, 2 * r + 1, s) for s, r, o in facts]

    def search(hops, visited):
        for source, hop, target in edges:
            if source == visited[-1] and target == 1:
                yield (*hops, hop), visited[1:]
            elif (
                source == visited[-1]
                and target not in visited
                and len(hops) < 2
                and graph.degrees[target] <= hub_degree
            ):
                yield from search((*hops, hop), (*visited, target))

    paths = zip(*(array.tolist() for array in paths_between(graph, 0, 1)), strict=True)
    trimmed = [tuple(tuple(n for n in part if n != NONE) for part in path) for path in paths]
    assert sorted(trimmed) == sorted(search((), (0,)))


def test_five_facts_give_a_rule_in_each_direction_and_no_fact_supports_itself():
    graph = graph_of(FACTS + ARRIVAL)
    born, country, own = (
        2 * graph.labels.index(n) for n in ("birthplace", "country", "citizenship")
    )
    forwards, backwards = mine_rules(graph, own // 2)
    assert forwards[born, country] == max(forwards.values()) == 5 / (5 + 4)
    assert (country + 1, born + 1) in backwards
    assert (own,) not in forwards


def test_an_explanation_reads_as_nodes_directions_and_relations():
    graph = graph_of([("Ann", "mother", "Eve"), ("Bob", "mother", "Eve"), ("Ann", "likes", "Kim")])
    paths = RelationContext(graph, 1).explain(graph.names.index("Ann"), graph.names.index("Bob"), 3)
    assert paths == ["Ann → mother → Eve ← mother ← Bob"]


def test_what_is_known_or_excluded_is_no_candidate_and_what_is_required_always_is():
    graph = graph_of(FACTS + ARRIVAL)
    number, hop = graph.names.index, 2 * graph.labels.index("citizenship")
    known, excluded, required = number(CITIZEN["Person 0"]), number("Country 8"), number("Firm 17")
    (found,) = RelationContext(graph, hop // 2).candidate_sets(
        [LinkQuery(hop, number("Person 0"), [excluded], required)]
    )
    assert required in found.targets
    assert not {known, excluded, number("Person 0")} & set(found.targets.tolist())
    assert np.isfinite(found.features).all()


def test_only_the_name_features_depend_on_the_name_embeddings():
    plain = graph_of(FACTS[:54])
    vectors = np.random.default_rng(0).random((len(plain.names), 4), np.float32) / 2
    named = SparseGraph(plain.facts, plain.names, plain.labels, vectors)

    def features_in(graph):
        (found,) = RelationContext(graph, 0).candidate_sets([LinkQuery(0, plain.facts[0, 0])])
        return found.features[np.argsort(found.targets)][np.sort(found.targets) != NONE]

    first, second = features_in(plain), features_in(named)
    changed = [n for n in range(FEATURES) if not np.allclose(first[:, n], second[:, n])]
    assert changed == NAME_FEATURES


def test_negatives_are_of_three_equal_kinds_and_never_true():
    fact, others, rng = (0, 0, 1), [(5, 1, 6), (7, 2, 8)], random.Random(0)
    drawn = [corrupt(fact, [(0, 0, 2)], others, {fact}, rng) for _ in range(900)]
    kinds = Counter(
        "whole" if paths == fact else "element" if false[0] == 0 else "direction"
        for false, paths in drawn
    )
    assert all(250 < kinds[kind] < 350 for kind in ("whole", "element", "direction"))
    true = {fact, (1, 0, 0), (0, 1, 1), *others}
    assert not true & {corrupt(fact, [(0, 0, 2)], others, true, rng)[0] for _ in range(300)}


def test_maml_learns_to_read_from_a_few_facts_what_no_fixed_calibrator_can(monkeypatch):
    monkeypatch.setattr("pliant.models.link_prediction.maml_head._STEPS", 150)

    def labelled(sign):
        pooled = torch.randn(10, 8, 1)
        shortlists = Shortlists(torch.zeros(10, 8), torch.zeros(10, 8, HEAD_INPUTS), 3 * pooled)
        return LabelledShortlists(shortlists, sign * pooled[..., 0] > 0)

    torch.manual_seed(0)
    tasks = [HeadTask(labelled(sign), labelled(sign)) for sign in (1, -1) * 10]
    trained = meta_train(tasks, Checkpointer())
    plain = trained | {"rates": untrained_head(1)["rates"]}
    for sign in (1, -1):
        support, query = labelled(sign), labelled(sign)
        learned, unlearned = (head_loss(adapt(w, support), query) for w in (trained, plain))
        assert learned < unlearned < math.log(2)  # a fixed calibrator can do no better


def test_ties_are_averaged():
    assert rank_of(np.array([3, 1, 1, 1, 0]), 2) == 3


@pytest.mark.parametrize("facts", [11, 12])
def test_no_episode_of_a_small_relation_lacks_queries(facts):
    graph = graph_of([(f"p{n}", "knows", f"p{n + 1}") for n in range(facts)])
    episodes = list(few_shot_episodes(graph, 12, random.Random(0)))
    assert 0 < len(episodes) < 12
    assert all(episode.query for episode in episodes)
