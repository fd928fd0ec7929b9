"""The learned dialogue policy: its tasks, its loss, and its meta-training."""

import random
from collections import Counter
from types import SimpleNamespace

import pytest
import torch

from pliant.models.dialogue.context import DialogueContext
from pliant.models.dialogue.rewards import RewardWeights
from pliant.models.policy.actions import KINDS, Action
from pliant.models.policy.network import action_logits, untrained_weights
from pliant.models.policy.neural_policy import pick
from pliant.models.policy.rule_policy import RuleHead
from pliant.models.time import DAY, HOUR
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.policy.fomaml import MetaTask, adapt_to, draw_batch, meta_train_head
from pliant.models.training.policy.losses import Decisions
from pliant.models.training.policy.meta_tasks import real_tasks, synthetic_wanted
from pliant.models.training.policy.simulation import ReturnModel, Simulation
from pliant.models.training.policy.synthetic_tasks import synthetic_tasks
from pliant.models.training.policy.user_goals import Goal
from tests.harness.processor_driver import add, graph_of
from tests.models.dialogue.test_questions import BUNDLE, GRAPH, NOW

CONTEXT = DialogueContext(GRAPH, GRAPH.taxonomy, BUNDLE, RuleHead())
START = {name: torch.tensor(tensor) for name, tensor in untrained_weights().items()}


def simulate(question, name, label, **fields):
    goal = Goal(question, name, name, label, **fields)
    return Simulation(CONTEXT, goal, ReturnModel(RewardWeights(), 0.2), NOW).decisions(
        off_policy=False
    )


@pytest.fixture(scope="module")
def decisions():
    asked = [
        (f"{lead} {relation} of {name}", name, relation)
        for name in ("Lark", "Wren", "Swift")
        for relation in ("price", "maker", "weight")
        for lead in ("what is the", "")
    ]
    return Decisions.stack([decision for goal in asked for decision in simulate(*goal)])


def test_a_simulation_ranks_the_actions_by_what_the_user_meant():
    question = "what is the price of Lark"
    *_, meant = simulate(question, "Lark", "price")
    *_, misread = simulate(question, "Lark", None)
    *_, nameless = simulate("what is the price of it", "Lark", "price")
    best = [max(d.q_values, key=d.q_values.get) for d in (meant, misread, nameless)]
    assert best == ["retrieve_relation", "hand_off", "ask_slot"]


@pytest.mark.fault
def test_flipping_the_rewards_reverses_the_update(decisions):
    def lead_of_retrieving(q_values):
        weights = adapt_to(START, decisions._replace(q_values=q_values))
        logits = action_logits(weights, *decisions[:3], torch).mean(dim=0)
        return logits[KINDS.index("retrieve_relation")] - logits[KINDS.index("hand_off")]

    assert lead_of_retrieving(decisions.q_values) > 0 > lead_of_retrieving(-decisions.q_values)


@pytest.mark.parametrize(
    ("probability", "kinds", "picked"),
    [
        (0.9, ["retrieve_relation", "clarify", "hand_off"], "retrieve_relation"),
        (0.9, ["retrieve_relation", "hand_off"], "hand_off"),
        (0.3, ["retrieve_relation", "clarify", "hand_off"], "hand_off"),
    ],
)
def test_a_policy_may_not_hand_off_while_a_reading_is_likely(probability, kinds, picked):
    logits = [{"hand_off": 2, "retrieve_relation": 1}.get(kind, 0) for kind in KINDS]
    allowed = [Action(kind, (SimpleNamespace(probability=probability),)) for kind in kinds]
    assert pick(logits, allowed).kind == picked


def test_padding_does_not_affect_the_logits(decisions):
    weights = {name: torch.randn_like(tensor) for name, tensor in START.items()}
    noisy = decisions.subgraphs.clone()
    noisy[..., 1:] += 1 - noisy[..., :1]
    assert not torch.equal(noisy, decisions.subgraphs)
    assert torch.allclose(
        action_logits(weights, *decisions[:3], torch),
        action_logits(weights, *decisions[:2], noisy, torch),
    )


class Interrupting(Checkpointer):
    def __init__(self, at):
        self.at, self.kept, self.steps = at, {}, 0

    def load(self, stage):
        return self.kept.get(stage)

    def save(self, stage, tensors):
        self.kept[stage] = {name: tensor.clone() for name, tensor in tensors.items()}

    def advance(self, stage, done, total):
        self.steps += 1
        if self.steps == self.at:
            raise KeyboardInterrupt


def test_a_resumed_training_ends_where_an_unbroken_one_does(decisions):
    tasks = [MetaTask("one_hop", False, decisions, decisions)] * 2
    unbroken, checkpointer = (
        meta_train_head(START, tasks, tasks, 60, Checkpointer()),
        Interrupting(at=53),
    )
    with pytest.raises(KeyboardInterrupt):
        meta_train_head(START, tasks, tasks, 60, checkpointer)
    resumed = meta_train_head(START, tasks, tasks, 60, checkpointer)
    assert checkpointer.steps == 53 + 10
    assert resumed.losses == unbroken.losses
    assert all(torch.equal(resumed.weights[name], unbroken.weights[name]) for name in START)
    assert unbroken.validation[-1] < unbroken.validation[0]


def goals(count, every, task="type:one_hop/films"):
    return [Goal(f"{task} {n}", "", None, None, task, n * every) for n in range(count)]


def test_a_large_log_keeps_its_tasks_and_each_gets_fewer_dialogues():
    sizes = [(len(s.support), len(s.query)) for s in real_tasks(goals(96 * 120, 0))]
    assert sizes == [(16, 32)] * 120


def test_a_task_is_split_by_time_with_a_gap_and_no_dialogue_is_used_twice():
    splits = real_tasks(goals(400, HOUR))
    newest = splits[0]
    assert newest.is_by_days
    assert newest.query[0].time - newest.support[-1].time >= DAY
    assert all(16 <= len(s.support) <= 32 <= len(s.query) <= 64 for s in splits)
    assert all(s.support[-1].time < s.query[0].time for s in splits)
    assert max(Counter(g for s in splits for g in s.support + s.query).values()) == 1


def test_small_clusters_are_pooled_within_their_type():
    small = [*goals(30, 1), *goals(30, 1, "type:one_hop/books"), *goals(30, 1, "type:negation/x")]
    assert [split.task for split in real_tasks(small)] == ["type:one_hop/general"]


def test_synthetic_tasks_keep_to_their_share_and_to_what_the_graph_has():
    assert all(
        synthetic_wanted(real) <= 0.4 * (real + synthetic_wanted(real)) for real in range(201)
    )
    graph = graph_of(*(add(f"n{n}", "next", f"n{n + 1}") for n in range(60)))
    types = {split.type for split in synthetic_tasks(graph, NOW, 10)}
    assert types == {"one_hop", "several_hops", "at_a_time"}


@pytest.mark.parametrize("seed", range(5))
def test_no_type_has_over_three_tenths_of_a_batch(seed):
    types = ["one_hop"] * 50 + ["several_hops", "comparison", "negation"] * 2
    tasks = [MetaTask(type_, False, None, None) for type_ in types]
    batch = Counter(types[index] for index in draw_batch(tasks, random.Random(seed)))
    assert list(batch.values()) == [2, 2, 2, 2]
