"""PPO and its parts. The expected values are worked out in the comments."""

from functools import partial

import numpy as np
import pytest
import torch

from pliant.models.training.adversarial.ppo import (
    ActorCritic,
    Batch,
    Step,
    advantages,
    clipped_loss,
    imitate,
    mlp,
    new_mlp,
    ppo_update,
)
from pliant.models.training.adversarial.user_rewards import diversities


def step(reward=0.0, discount=1.0, action=0):
    return Step(np.ones(2, np.float32), [True, True, False], 0, action, reward, discount)


def untrained():
    weights = new_mlp("moves", 2, 3) | new_mlp("value", 2, 1)
    return ActorCritic(weights, partial(mlp, "moves"), 0.01)


def probabilities(model):
    return model.log_probs(Batch.of([step()])).exp()[0].tolist()


def test_gae_on_three_steps():
    trajectory, values = [step(1, 0.9), step(0, 0.8), step(2, 0.9)], [0.5, 1.0, 1.5]
    # TD errors: 1 + 0.9 × 1 − 0.5 = 1.4, then 0 + 0.8 × 1.5 − 1 = 0.2, then 2 − 1.5 = 0.5.
    assert advantages(trajectory, values, 0) == pytest.approx([1.4, 0.2, 0.5])
    # Backwards: 0.5, then 0.2 + 0.8 × 0.5 × 0.5 = 0.4, then 1.4 + 0.9 × 0.5 × 0.4 = 1.58.
    assert advantages(trajectory, values, 0.5) == pytest.approx([1.58, 0.4, 0.5])
    # The returns 1 + 0.9 × 0.8 × 2 = 2.44, 1.6 and 2, less the values.
    assert advantages(trajectory, values, 1) == pytest.approx([1.94, 0.6, 0.5])


def test_the_clipped_loss_and_its_gradient():
    old = torch.full((5,), 0.4).log()
    new = torch.tensor([0.6, 0.2, 0.6, 0.2, 0.44]).log().requires_grad_()
    loss = clipped_loss(new, old, torch.tensor([2.0, 2, -1, -1, 1]))
    # Ratios 1.5, 0.5, 1.5, 0.5, 1.1 give the lesser terms 1.2 × 2, 0.5 × 2, −1.5, −0.8 and 1.1.
    assert loss.item() == pytest.approx(-2.2 / 5)
    # A clipped term has no slope. The others have −ratio × advantage / 5.
    assert torch.autograd.grad(loss, new)[0].tolist() == pytest.approx([0, -0.2, 0.3, 0, -0.22])


def test_an_update_favours_what_was_rewarded_and_never_what_is_masked():
    generator, model = torch.Generator().manual_seed(0), untrained()
    learned = ppo_update(model, [[step(reward=n, action=n)] for n in (0, 1) * 50], generator)
    assert probabilities(model) == [0.5, 0.5, 0]
    assert probabilities(learned)[1] > 0.55
    assert probabilities(learned)[2] == 0


def test_imitation_learns_the_smoothed_teacher_action_and_the_return():
    learned = imitate(untrained(), [[step(reward=0.7)]], 0.2, torch.Generator().manual_seed(0))
    assert probabilities(learned) == pytest.approx([0.9, 0.1, 0], abs=0.02)
    assert learned.values(torch.ones(1, 2)).item() == pytest.approx(0.7, abs=0.05)


def test_diversity_looks_back_eight_utterances():
    a, b = np.eye(2, dtype=np.float32)
    assert diversities(np.stack([a, a, b, a])) == pytest.approx([1, 0, 1, 1 / 3])
    assert diversities(np.stack([a, *[b] * 8, a]))[-1] == 1
