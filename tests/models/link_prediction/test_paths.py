"""Paths, rules, negatives and ranks."""

import math
import random
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.proposals.ranking import average_precision, rank_of
from pliant.models.link_prediction.calibrator import (
    Judged,
    Task,
    adapt,
    loss_of,
    meta_train,
    untrained_head,
)
from pliant.models.link_prediction.features import NAME_SIGNS, SIGNS
from pliant.models.link_prediction.path_rules import mine_rules
from pliant.models.link_prediction.paths import NONE, paths_between
from pliant.models.link_prediction.queries import Inquiry, Query
from pliant.models.link_prediction.shortlists import MEASURES, Shortlists
from pliant.models.link_prediction.sparse_graph import Web
from pliant.models.link_prediction.verbalization import corrupt
from pliant.models.training.optimizer import Checkpointer
from tests.models.link_prediction.people import ARRIVAL, CITIZEN, FACTS, web_of

ENTITY = st.integers(0, 5)


@given(
    st.sets(st.tuples(ENTITY, st.integers(0, 1), ENTITY), min_size=1, max_size=20),
    st.integers(1, 8),
)
def test_the_paths_are_those_that_a_plain_search_finds_around_the_hubs(facts, hub_degree):
    web = Web(np.array(sorted(facts)), "abcdef", "rs", np.zeros((6, 0)), hub_degree)
    edges = [(s, 2 * r, o) for s, r, o in facts] + [(o, 2 * r + 1, s) for s, r, o in facts]

    def search(hops, visited):
        for near, hop, far in edges:
            if near == visited[-1] and far == 1:
                yield (*hops, hop), visited[1:]
            elif (
                near == visited[-1]
                and far not in visited
                and len(hops) < 2
                and web.degrees[far] <= hub_degree
            ):
                yield from search((*hops, hop), (*visited, far))

    found = zip(*(each.tolist() for each in paths_between(web, 0, 1)), strict=True)
    trimmed = [tuple(tuple(n for n in part if n != NONE) for part in path) for path in found]
    assert sorted(trimmed) == sorted(search((), (0,)))


def test_five_facts_give_a_rule_in_each_direction_and_none_vouches_for_itself():
    web = web_of(FACTS + ARRIVAL)
    born, country, own = (2 * web.labels.index(n) for n in ("birthplace", "country", "citizenship"))
    forwards, backwards = mine_rules(web, own // 2)
    assert forwards[born, country] == max(forwards.values()) == 5 / (5 + 4)
    assert (country + 1, born + 1) in backwards
    assert (own,) not in forwards


def test_a_reason_reads_as_nodes_directions_and_relations():
    web = web_of([("Ann", "mother", "Eve"), ("Bob", "mother", "Eve"), ("Ann", "likes", "Kim")])
    reasons = Inquiry(web, 1).reasons(web.names.index("Ann"), web.names.index("Bob"), 3)
    assert reasons == ["Ann → mother → Eve ← mother ← Bob"]


def test_what_is_known_or_barred_is_no_candidate_and_what_is_wanted_always_is():
    web = web_of(FACTS + ARRIVAL)
    number, hop = web.names.index, 2 * web.labels.index("citizenship")
    known, barred, wanted = number(CITIZEN["Person 0"]), number("Country 8"), number("Firm 17")
    (case,) = Inquiry(web, hop // 2).cases([Query(hop, number("Person 0"), [barred], wanted)])
    assert wanted in case.ends
    assert not {known, barred, number("Person 0")} & set(case.ends.tolist())
    assert np.isfinite(case.signs).all()


def test_only_the_signs_that_are_said_to_rest_on_names_change_with_them():
    plain = web_of(FACTS[:54])
    vectors = np.random.default_rng(0).random((len(plain.names), 4), np.float32) / 2
    named = Web(plain.facts, plain.names, plain.labels, vectors)
    cases = (next(Inquiry(each, 0).cases([Query(0, plain.facts[0, 0])])) for each in (plain, named))
    first, second = (
        each.signs[np.argsort(each.ends)][np.sort(each.ends) != NONE] for each in cases
    )
    assert [n for n in range(SIGNS) if not np.allclose(first[:, n], second[:, n])] == NAME_SIGNS


def test_negatives_are_of_three_equal_kinds_and_never_true():
    fact, others, chance = (0, 0, 1), [(5, 1, 6), (7, 2, 8)], random.Random(0)
    drawn = [corrupt(fact, [(0, 0, 2)], others, {fact}, chance) for _ in range(900)]
    kinds = Counter(
        "clause" if paths == fact else "element" if false[0] == 0 else "direction"
        for false, paths in drawn
    )
    assert all(250 < kinds[each] < 350 for each in ("clause", "element", "direction"))
    true = {fact, (1, 0, 0), (0, 1, 1), *others}
    assert not true & {corrupt(fact, [(0, 0, 2)], others, true, chance)[0] for _ in range(300)}


def test_maml_learns_to_read_from_a_few_facts_what_no_fixed_head_can(monkeypatch):
    monkeypatch.setattr("pliant.models.link_prediction.calibrator._STEPS", 150)

    def judged(sign):
        pooled = torch.randn(10, 8, 1)
        shortlists = Shortlists(torch.zeros(10, 8), torch.zeros(10, 8, MEASURES), 3 * pooled)
        return Judged(shortlists, sign * pooled[..., 0] > 0)

    torch.manual_seed(0)
    head = meta_train([Task(judged(sign), judged(sign)) for sign in (1, -1) * 10], Checkpointer())
    plain = head | {"rates": untrained_head(1)["rates"]}
    for sign in (1, -1):
        support, query = judged(sign), judged(sign)
        learned, unlearned = (loss_of(adapt(each, support), query) for each in (head, plain))
        assert learned < unlearned < math.log(2)  # the least that one head has over both signs


def test_ties_are_averaged_and_do_not_flatter_precision():
    assert rank_of(np.array([3, 1, 1, 1, 0]), 2) == 3
    is_true = np.array([True, False, True])
    assert average_precision(is_true, np.array([2, 1, 1])) == pytest.approx((1 + 2 / 3) / 2)
