"""The selector's loss, and the switch's reward."""

import torch
from torch import Tensor
from torch.nn import functional

MARGIN = 0.05
_ENTROPY = 0.3


def margin_loss(logits: Tensor, right: Tensor, scale: Tensor) -> Tensor:
    """The large-margin cosine loss, summed: the right reply's cosine has to lead by `MARGIN`.

    Turns that have no label, or whose reply is not in the library, count for nothing.
    """
    counts = (right >= 0) & (right < logits.shape[1])
    handicap = functional.one_hot(right[counts], logits.shape[1]) * scale * MARGIN
    return functional.cross_entropy(logits[counts] - handicap, right[counts], reduction="sum")


def leave_one_out_rewards(is_wrong: Tensor, is_handed_off: Tensor) -> Tensor:
    """For each turn, the batch's score less the score of the batch without it.

    The score is the mean F1 of "wrong and handed off" and "right and kept".
    """
    caught, kept = is_wrong & is_handed_off, ~is_wrong & ~is_handed_off
    cells = torch.stack([caught, kept, is_wrong != is_handed_off], -1).float()

    def score(counts: Tensor) -> Tensor:
        hits, slips = 2 * counts[..., :2], counts[..., 2:]
        return (hits / (hits + slips).clamp(min=1)).mean(-1)

    return score(cells.sum(0)) - score(cells.sum(0) - cells)


def switch_loss(
    logits: Tensor, is_wrong: Tensor, generator: torch.Generator, draws: int = 8
) -> Tensor:
    """REINFORCE, with the mean of a turn's other draws for a baseline.

    The entropy bonus keeps the logits graded, so that any share of turns can be cut from the top.
    """
    handed_off = torch.rand(draws, len(logits), generator=generator) < logits.sigmoid()
    rewards = torch.stack([leave_one_out_rewards(is_wrong, each) for each in handed_off])
    advantages = (rewards - rewards.mean(0)) * len(logits) * draws / (draws - 1)
    surprise = -functional.logsigmoid(torch.where(handed_off, logits, -logits))
    entropy = functional.softplus(logits) - logits * logits.sigmoid()
    return (advantages * surprise).mean() - _ENTROPY * entropy.mean()
