"""The selector's loss, the switch's reward, and the staff's share."""

import math
import random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pliant.models.dialogue.response_manager import ResponseManager
from pliant.models.embeddings import NgramEncoder
from pliant.models.responses.hand_off_budget import HandOffBudget
from pliant.models.responses.network import encode_histories
from pliant.models.responses.selector import Network, Selector
from pliant.models.responses.transcripts import Exchange
from pliant.models.training.optimizer import Checkpointer, as_tensors
from pliant.models.training.responses.few_shot import adapt, domain_of
from pliant.models.training.responses.losses import (
    MARGIN,
    leave_one_out_rewards,
    margin_loss,
    switch_loss,
)
from pliant.models.training.responses.meta_learning import meta_train, on_torch
from tests.models.responses import bikes

ENCODER = NgramEncoder()
NETWORK = Network.untrained(ENCODER)


def domain(numbers):
    transcripts = [tuple(Exchange(s, r, r) for s, r in bikes.dialogue(n)) for n in numbers]
    return domain_of(bikes.LIBRARY, transcripts, ENCODER)


def test_the_right_cosine_must_lead_by_the_margin_and_unlabelled_turns_count_for_nothing():
    logits = 10 * torch.tensor([[0.5 + MARGIN, 0.5], [0.9, 0.1], [0.9, 0.1]])
    loss = margin_loss(logits, torch.tensor([0, -1, 2]), torch.tensor(10.0))
    assert float(loss) == pytest.approx(math.log(2))


def test_a_turn_earns_what_the_mean_f1_would_lose_without_it():
    # One caught, two kept and one missed: the F1s are 2/3 and 4/5.
    is_wrong, is_handed_off = torch.tensor([[1, 0, 0, 1], [1, 0, 0, 0]]).bool()
    whole, without = 11 / 15, [(0 + 4 / 5) / 2, 2 / 3, 2 / 3, 1]
    rewards = leave_one_out_rewards(is_wrong, is_handed_off)
    assert rewards.tolist() == pytest.approx([whole - each for each in without], abs=1e-6)


def test_the_policy_gradient_raises_the_doubt_of_wrong_turns_and_lowers_the_rest():
    logits, is_wrong = torch.zeros(40, requires_grad=True), torch.arange(40) % 4 == 0
    switch_loss(logits, is_wrong, torch.Generator().manual_seed(0), draws=64).backward()
    assert ((logits.grad < 0) == is_wrong).all()


def test_meta_training_moves_the_selector_the_inner_loop_and_the_switch_together():
    trained = meta_train(NETWORK.weights, [domain(range(12))], 8, Checkpointer())
    assert [n for n in trained if np.array_equal(trained[n], NETWORK.weights[n])] == []


def test_numpy_and_torch_read_a_history_alike():
    replies, turns = domain(range(3))
    tensors = as_tensors(NETWORK.weights), on_torch(turns), torch.tensor(replies)
    states = encode_histories(NETWORK.weights, turns, replies, np)
    np.testing.assert_allclose(states, encode_histories(*tensors, torch), atol=1e-5)


def test_a_bot_turn_by_turn_sees_what_training_saw_however_long_the_dialogue():
    fit = adapt(NETWORK.weights, domain(range(5)))
    stored = Selector(ENCODER, bikes.LIBRARY, fit).to_bytes()
    manager = ResponseManager(
        "bikes", Selector.from_bytes(stored, lambda _: ENCODER), 1, HandOffBudget(0), ""
    )
    said = [text for n in range(4) for text, _ in bikes.dialogue(n)]
    replies = [manager.say(text, 0) for text in said]
    transcript = tuple(Exchange(text, each.reply) for text, each in zip(said, replies, strict=True))
    attention = fit.judge(domain_of(bikes.LIBRARY, [transcript], ENCODER).turns).attention
    served = [max(each.suggestions.values()) for each in replies]
    np.testing.assert_allclose(served, attention.max(-1), atol=0.01)


@given(st.floats(0, 1), st.lists(st.floats(-10, 10), max_size=200))
def test_hand_offs_never_pass_the_share_by_more_than_one_turn(share, doubts):
    hand_off_budget, taken = HandOffBudget(share), 0
    for seen, doubt in enumerate(doubts, 1):
        taken += hand_off_budget.hands_off(doubt)
        assert taken <= share * seen + (share > 0) + 1e-9


def test_the_share_is_spent_on_the_most_doubtful_turns():
    chance, hand_off_budget = random.Random(0), HandOffBudget(0.2)
    taken = [doubt for _ in range(3000) if hand_off_budget.hands_off(doubt := chance.random())]
    assert 570 < len(taken) <= 601
    assert np.mean(taken) > 0.88
