"""Estimating how often the bot's first reply is right, from the labels that dialogues get.

This is prequential (test-then-train) evaluation: a first reply is made before its label exists, so
no model has been trained on the label that scores it.

A question back and a hand-off need no label, since neither is right or wrong at once. Only the
answers need one, and people choose which answers to rate. Spot checks of random answers measure
that bias, and the estimate corrects for it, as in two-phase sampling for non-response.
"""

from collections import Counter
from collections.abc import Mapping
from math import hypot, sqrt
from typing import Literal, NamedTuple

from msgspec import Struct

from pliant.models.dialogue.episodes import Episode

FirstReply = Literal["answer", "question", "hand_off", "teacher"]

_PRIOR_CHECKS = 3  # the assumption that ratings are true and unbiased counts as this many checks
_SMOOTHING = 0.5  # added to counts, so that one rating does not decide a period
_LABELS_FOR_A_VERDICT = 10  # the margin does not cover the choice of which answers to rate
_Z = 1.96  # for a 95% interval


class Mark(NamedTuple):
    """What is known of one first reply. `rating` and `check` are None if there is none."""

    reply: FirstReply
    rating: bool | None = None
    """Whether feedback, from a user or from staff, called the answer right."""
    check: bool | None = None
    """Whether a spot check found the answer right."""


Tally = Mapping[Mark, int]


class Score(Struct, frozen=True):
    """The first replies of some dialogues. Each share is of all these dialogues."""

    dialogues: int
    answered: int
    """The number of first replies that were answers."""
    labelled: int
    """The number of those answers that have a rating or a spot check."""
    checked: int
    right_at_once: float | None = None
    """None if there are answers, but none has a label."""
    wrong_at_once: float | None = None
    asked_back: float | None = None
    handed_off: float | None = None
    margin: float | None = None
    """Half the width of an approximate 95% interval for `right_at_once`."""
    right_bounds: tuple[float, float] | None = None
    """`right_at_once` if every unlabelled answer is wrong, and if every one is right."""
    by_teacher: float | None = None
    """The share that the teacher model answered. Those say nothing about the version."""


class RatingModel(NamedTuple):
    """What ratings say about the truth, over all recent dialogues."""

    right_if_rated_right: float = 1.0
    right_if_rated_wrong: float = 0.0
    right_if_unrated: float = 0.5
    unrated_checks: int = 0
    """The number of spot checks behind `right_if_unrated`."""
    right_and_rated: float = 0.0
    """The share of all answers that were right and got a rating."""
    wrong_and_rated: float = 0.0


def mark_of(episode: Episode) -> Mark:
    """Return a dialogue's first reply. An answer that followed a question back is not one."""
    if episode.utterances > 1 or not {"clarify", "ask_slot"}.isdisjoint(episode.actions):
        return Mark("question")
    if episode.is_teacher_answer:
        return Mark("teacher")
    if episode.outcome == "answer":
        return Mark("answer", episode.success)
    return Mark("hand_off")


def fit_ratings(tally: Tally) -> RatingModel:
    """Compare spot checks with ratings.

    With no checks, the model says that ratings are true, and that unrated answers are right as
    often as rated ones.
    """

    def checked_share(rating: bool | None, assumed: float) -> float:
        passed, failed = _checks(tally, rating)
        return (passed + _PRIOR_CHECKS * assumed) / (passed + failed + _PRIOR_CHECKS)

    model = RatingModel(checked_share(True, 1.0), checked_share(False, 0.0))
    right, wrong = _rated(tally, model)
    answered = max(1, _answered(tally))
    return model._replace(
        right_if_unrated=checked_share(None, right / (right + wrong) if right + wrong else 0.5),
        unrated_checks=sum(_checks(tally, None)),
        right_and_rated=right / answered,
        wrong_and_rated=wrong / answered,
    )


def score(tally: Tally, model: RatingModel) -> Score:
    """Estimate the shares of first replies. `model` may be fitted on more dialogues than these.

    Of ten dialogues, eight were answered at once, and three of the four rated answers were right:

    >>> right, wrong, unrated = Mark("answer", True), Mark("answer", False), Mark("answer")
    >>> tally = {right: 3, wrong: 1, unrated: 4, Mark("question"): 2}
    >>> found = score(tally, fit_ratings(tally))
    >>> found.right_at_once, found.wrong_at_once, found.right_bounds
    (0.6, 0.2, (0.3, 0.7))
    """
    replies = Counter[FirstReply]()
    for mark, count in tally.items():
        replies[mark.reply] += count
    total, answered = replies.total(), replies["answer"]
    if not total:
        return Score(0, 0, 0, 0)
    unlabelled = tally.get(Mark("answer"), 0)
    labelled, right_by_label = (
        answered - unlabelled,
        _rated(tally, model)[0] + _checks(tally, None)[0],
    )

    def share(count: float) -> float:
        return round(count / total, 3)

    right = wrong = margin = None
    if labelled or not answered:
        chance = _chance_if_unlabelled(tally, model)
        expected = right_by_label + unlabelled * chance
        right, wrong = share(expected), share(answered - expected)
        evidence = min(labelled, model.unrated_checks) or labelled
        guess_variance = _variance(chance * evidence, evidence) * unlabelled * answered / total**2
        margin = round(_Z * sqrt(_variance(expected, total) + guess_variance), 3)
    return Score(
        dialogues=total,
        answered=answered,
        labelled=labelled,
        checked=sum(count for mark, count in tally.items() if mark.check is not None),
        right_at_once=right,
        wrong_at_once=wrong,
        asked_back=share(replies["question"]),
        handed_off=share(replies["hand_off"]),
        margin=margin,
        right_bounds=(share(right_by_label), share(right_by_label + unlabelled)),
        by_teacher=share(replies["teacher"]),
    )


def _chance_if_unlabelled(tally: Tally, model: RatingModel) -> float:
    """Return the chance that an answer with no label was right.

    It starts from the model's chance. The odds then move with how far these dialogues' counts of
    right and wrong rated answers exceed what the model expects. So the chance falls when the bot
    gets worse, even before anyone checks again. The dialogues' own checks are averaged in last.
    """
    (right, wrong), answered = _rated(tally, model), _answered(tally)
    right_excess = (right + _SMOOTHING) / (answered * model.right_and_rated + _SMOOTHING)
    wrong_excess = (wrong + _SMOOTHING) / (answered * model.wrong_and_rated + _SMOOTHING)
    weight = model.right_if_unrated * right_excess
    by_ratings = weight / (weight + (1 - model.right_if_unrated) * wrong_excess)
    passed, failed = _checks(tally, None)
    return (by_ratings * (right + wrong) + passed) / max(1, right + wrong + passed + failed)


def _rated(tally: Tally, model: RatingModel) -> tuple[float, float]:
    """Return how many of the rated answers are expected to be right, and how many wrong."""
    right, rated = 0.0, 0
    for (_, rating, check), count in tally.items():
        if rating is not None:
            chance = model.right_if_rated_right if rating else model.right_if_rated_wrong
            right += count * (chance if check is None else check)
            rated += count
    return right, rated - right


def _checks(tally: Tally, rating: bool | None) -> tuple[int, int]:
    """Return how many answers with this rating passed a spot check, and how many failed one."""
    return tally.get(Mark("answer", rating, True), 0), tally.get(Mark("answer", rating, False), 0)


def _answered(tally: Tally) -> int:
    return sum(count for mark, count in tally.items() if mark.reply == "answer")


def _variance(successes: float, trials: int) -> float:
    """Return the variance of a share by Agresti and Coull's rule, which holds up near 0 and 1."""
    share = (successes + 2) / (trials + 4)
    return share * (1 - share) / (trials + 4)


def direction(earlier: Score, later: Score) -> Literal["rose", "fell", "unclear", "unrated"]:
    """Return how right at once changed, if the 95% interval of the difference excludes 0."""
    if earlier.right_at_once is None or later.right_at_once is None:
        return "unrated"
    if any(part.labelled < min(part.answered, _LABELS_FOR_A_VERDICT) for part in (earlier, later)):
        return "unrated"
    change = later.right_at_once - earlier.right_at_once
    if abs(change) <= hypot(earlier.margin or 0, later.margin or 0):
        return "unclear"
    return "rose" if change > 0 else "fell"
