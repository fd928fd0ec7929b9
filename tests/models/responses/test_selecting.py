"""The selector, the deferral model, their meta-training, and the hand-off budget."""

import math
import random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from pliant.models.dialogue.response_manager import ResponseManager
from pliant.models.dialogue.stock_replies import StockDomain
from pliant.models.embeddings import NgramEncoder
from pliant.models.responses.hand_off_budget import HandOffBudget
from pliant.models.responses.network import encode_histories
from pliant.models.responses.selector import ResponseNetwork, Selector
from pliant.models.responses.transcripts import Exchange
from pliant.models.training.optimizer import Checkpointer, as_tensors
from pliant.models.training.responses.few_shot import adapt, adapt_classifier, embed_domain
from pliant.models.training.responses.losses import (
    MARGIN,
    deferral_loss,
    leave_one_out_rewards,
    margin_loss,
)
from pliant.models.training.responses.meta_learning import meta_train, to_torch
from tests.models.responses import bikes

ENCODER = NgramEncoder()
NETWORK = ResponseNetwork.untrained(ENCODER)


def domain(numbers, library=bikes.LIBRARY):
    transcripts = [tuple(Exchange(s, r, r) for s, r in bikes.dialogue(n)) for n in numbers]
    return embed_domain(library, transcripts, ENCODER)


def predict_held_out(weights, shots, library=bikes.LIBRARY):
    """Fit a classifier to `shots` dialogues. Return its scores and the labels for 30 others."""
    turns = domain(range(100, 130), library).turns
    fit = adapt_classifier(weights, domain(range(200, 200 + shots), library))
    return *fit.predict(turns), turns.labels


def with_untrained(weights, *prefixes):
    return weights | {name: NETWORK.weights[name] for name in weights if name.startswith(prefixes)}


@pytest.fixture(scope="module")
def trained():
    return meta_train(NETWORK.weights, [domain(range(24))], 60, Checkpointer())


def test_the_right_cosine_must_lead_by_the_margin_and_unlabelled_turns_count_for_nothing():
    logits = 10 * torch.tensor([[0.5 + MARGIN, 0.5], [0.9, 0.1], [0.9, 0.1]])
    loss = margin_loss(logits, torch.tensor([0, -1, 2]), torch.tensor(10.0))
    assert float(loss) == pytest.approx(math.log(2))


def test_a_turn_earns_what_the_mean_f1_would_lose_without_it():
    # One caught, two kept and one missed: the F1s are 2/3 and 4/5.
    is_wrong, is_handed_off = torch.tensor([[1, 0, 0, 1], [1, 0, 0, 0]]).bool()
    whole, without = 11 / 15, [(0 + 4 / 5) / 2, 2 / 3, 2 / 3, 1]
    rewards = leave_one_out_rewards(is_wrong, is_handed_off)
    assert rewards.tolist() == pytest.approx([whole - rest for rest in without], abs=1e-6)


def test_the_policy_gradient_raises_the_deferral_score_of_wrong_turns_and_lowers_the_rest():
    logits, is_wrong = torch.zeros(40, requires_grad=True), torch.arange(40) % 4 == 0
    deferral_loss(logits, is_wrong, torch.Generator().manual_seed(0), draws=64).backward()
    assert ((logits.grad < 0) == is_wrong).all()


def test_meta_training_teaches_the_encoders_to_select_with_no_support_dialogue(trained):
    def accuracy(weights):
        probabilities, _, labels = predict_held_out(weights, shots=0)
        return (probabilities.argmax(-1) == labels).mean()

    assert accuracy(NETWORK.weights) < 0.4
    assert accuracy(trained) > 0.9


def test_the_learned_inner_loop_fits_one_dialogue_better_than_the_initial_one(trained):
    def loss(weights):
        probabilities, _, labels = predict_held_out(weights, shots=1)
        return -np.log(probabilities[np.arange(len(labels)), labels]).mean()

    assert loss(trained) < 0.8 * loss(with_untrained(trained, "log_steps", "log_mix", "log_scale"))
    assert [name for name in trained if np.array_equal(trained[name], NETWORK.weights[name])] == []


def test_meta_training_teaches_the_deferral_model_to_flag_turns_that_no_reply_fits(trained):
    library = {reply: text for reply, text in bikes.LIBRARY.items() if reply != "helmets"}

    def log_loss(weights):
        probabilities, scores, labels = predict_held_out(weights, 3, library)
        is_wrong = probabilities.argmax(-1) != labels
        assert 0.1 < is_wrong.mean() < 0.3
        return np.logaddexp(0, np.where(is_wrong, -scores, scores)).mean()

    assert log_loss(trained) < 0.8 * log_loss(with_untrained(trained, "switch"))


def test_numpy_and_torch_read_a_history_alike():
    replies, turns = domain(range(3))
    tensors = as_tensors(NETWORK.weights), to_torch(turns), torch.tensor(replies)
    states = encode_histories(NETWORK.weights, turns, replies, np)
    np.testing.assert_allclose(states, encode_histories(*tensors, torch), atol=1e-5)


def test_a_bot_turn_by_turn_sees_what_training_saw_however_long_the_dialogue():
    fit = adapt(NETWORK.weights, domain(range(5)))
    stored = Selector(ENCODER, bikes.LIBRARY, fit).to_bytes()
    manager = ResponseManager(
        StockDomain(
            "bikes", Selector.from_bytes(stored, lambda _: ENCODER), 1, HandOffBudget(0), ""
        )
    )
    said = [text for n in range(4) for text, _ in bikes.dialogue(n)]
    replies = [manager.say(text, 0) for text in said]
    transcript = tuple(Exchange(text, r.reply) for text, r in zip(said, replies, strict=True))
    probabilities = fit.predict(
        embed_domain(bikes.LIBRARY, [transcript], ENCODER).turns
    ).probabilities
    served = [max(reply.suggestions.values()) for reply in replies]
    np.testing.assert_allclose(served, probabilities.max(-1), atol=0.01)


@given(st.floats(0, 1), st.lists(st.floats(-10, 10), max_size=200))
def test_hand_offs_never_pass_the_share_by_more_than_one_turn(share, scores):
    budget, taken = HandOffBudget(share), 0
    for seen, score in enumerate(scores, 1):
        taken += budget.hands_off(score)
        assert taken <= share * seen + (share > 0) + 1e-9


def test_the_share_is_spent_on_the_turns_with_the_highest_scores():
    rng, budget = random.Random(0), HandOffBudget(0.2)
    taken = [score for _ in range(3000) if budget.hands_off(score := rng.random())]
    assert 570 < len(taken) <= 601
    assert np.mean(taken) > 0.88
