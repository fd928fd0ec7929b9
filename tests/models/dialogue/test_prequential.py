"""The estimate of right at once, against simulated traffic whose truth is known."""

import random
from collections import Counter

import pytest

from pliant.models.dialogue.episodes import Episode
from pliant.models.dialogue.prequential import Mark, RatingModel, fit_ratings, mark_of, score


def traffic(right, rated_if_right, rated_if_wrong, false_ratings=0.0, checked=0.0, size=20_000):
    """Return the marks of dialogues of which 80% are answered at once, `right` of all rightly."""
    rng, tally = random.Random(0), Counter()
    for _ in range(size):
        if (draw := rng.random()) > 0.8:
            tally[Mark("question")] += 1
            continue
        is_right, rating = draw < right, None
        if rng.random() < (rated_if_right if is_right else rated_if_wrong):
            rating = is_right != (rng.random() < false_ratings)
        tally[Mark("answer", rating, is_right if rng.random() < checked else None)] += 1
    return tally


def estimate(tally):
    return score(tally, fit_ratings(tally))


@pytest.mark.parametrize(
    ("episode", "mark"),
    [
        (Episode("answer", success=True, actions=("answer",), utterances=1), Mark("answer", True)),
        (Episode("answer", actions=("answer",), utterances=1), Mark("answer")),
        (Episode("answer", success=True, actions=("clarify", "answer")), Mark("question")),
        (Episode("answer", success=True, actions=("answer",), utterances=2), Mark("question")),
        (Episode("abandoned", success=False, actions=("ask_slot",)), Mark("question")),
        (Episode("hand_off", success=False, actions=("hand_off",)), Mark("hand_off")),
    ],
)
def test_only_a_first_reply_is_right_or_wrong_at_once(episode, mark):
    assert mark_of(episode) == mark


def test_sparse_ratings_do_not_give_questions_back_more_weight():
    found = estimate(traffic(0.6, 0.1, 0.1))
    assert (found.right_at_once, found.wrong_at_once) == pytest.approx((0.6, 0.2), abs=0.02)
    assert found.labelled == pytest.approx(0.1 * found.answered, rel=0.1)


@pytest.mark.parametrize("rated", [(0.1, 0.6), (0.6, 0.1)])
def test_the_bounds_hold_when_ratings_are_biased(rated):
    found = estimate(traffic(0.6, *rated))
    assert abs(found.right_at_once - 0.6) > 0.1
    assert found.right_bounds[0] < 0.6 < found.right_bounds[1]


@pytest.mark.parametrize("rated", [(0.1, 0.6), (0.6, 0.1), (0.0, 0.5), (1.0, 1.0), (0.0, 0.0)])
@pytest.mark.parametrize("false_ratings", [0.0, 0.2])
def test_spot_checks_correct_biased_and_false_ratings(rated, false_ratings):
    found = estimate(traffic(0.6, *rated, false_ratings, checked=0.05))
    assert (found.right_at_once, found.wrong_at_once) == pytest.approx((0.6, 0.2), abs=0.03)


@pytest.mark.parametrize("rated", [(0.1, 0.5), (0.0, 0.5), (0.3, 0.3)])
def test_old_spot_checks_do_not_hide_a_worse_version(rated):
    good, bad = traffic(0.7, *rated, checked=0.05), traffic(0.3, *rated, size=2000)
    assert score(bad, fit_ratings(good + bad)).right_at_once < 0.45


def test_answers_that_nobody_labelled_give_no_figure():
    found = score({Mark("answer"): 3, Mark("hand_off"): 1}, RatingModel())
    assert (found.right_at_once, found.handed_off, found.right_bounds) == (None, 0.25, (0, 0.75))


def test_the_margin_grows_as_labels_get_fewer():
    margins = [estimate(traffic(0.6, rated, rated, size=1000)).margin for rated in (1, 0.2, 0.02)]
    assert margins[0] == pytest.approx(1.96 * (0.6 * 0.4 / 1000) ** 0.5, abs=0.002)
    assert margins[2] > 2 * margins[1] > 3 * margins[0]
