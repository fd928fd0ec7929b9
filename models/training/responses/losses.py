"""The losses of the selector and of the deferral model."""

import torch
from torch import Tensor
from torch.nn import functional

MARGIN = 0.05
_ENTROPY_BONUS = 0.3


def margin_loss(logits: Tensor, labels: Tensor, scale: Tensor) -> Tensor:
    """Return the summed large-margin cosine loss: the right reply has to lead by `MARGIN`.

    Turns that have no label, or whose reply is not in the library, are ignored.
    """
    is_valid = (labels >= 0) & (labels < logits.shape[1])
    margins = functional.one_hot(labels[is_valid], logits.shape[1]) * scale * MARGIN
    return functional.cross_entropy(logits[is_valid] - margins, labels[is_valid], reduction="sum")


def leave_one_out_rewards(is_wrong: Tensor, is_handed_off: Tensor) -> Tensor:
    """Return, for each turn, the batch's score minus the score of the batch without that turn.

    The score is the mean F1 of "wrong and handed off" and "right and kept".
    """
    caught, kept = is_wrong & is_handed_off, ~is_wrong & ~is_handed_off
    outcomes = torch.stack([caught, kept, is_wrong != is_handed_off], -1).float()

    def score(counts: Tensor) -> Tensor:
        hits, errors = 2 * counts[..., :2], counts[..., 2:]
        return (hits / (hits + errors).clamp(min=1)).mean(-1)

    return score(outcomes.sum(0)) - score(outcomes.sum(0) - outcomes)


def deferral_loss(
    logits: Tensor, is_wrong: Tensor, generator: torch.Generator, draws: int = 8
) -> Tensor:
    """Return the REINFORCE loss. The baseline is a turn's mean reward in the other draws.

    The entropy bonus stops the logits from saturating, so they can rank turns for any budget.
    """
    handed_off = torch.rand(draws, len(logits), generator=generator) < logits.sigmoid()
    rewards = torch.stack([leave_one_out_rewards(is_wrong, draw) for draw in handed_off])
    advantages = (rewards - rewards.mean(0)) * len(logits) * draws / (draws - 1)
    neg_log_prob = -functional.logsigmoid(torch.where(handed_off, logits, -logits))
    entropy = functional.softplus(logits) - logits * logits.sigmoid()
    return (advantages * neg_log_prob).mean() - _ENTROPY_BONUS * entropy.mean()
