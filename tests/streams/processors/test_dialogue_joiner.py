"""Rewards, retrieval limits and episodes, whatever the order in which turns and feedback arrive."""

import json

import pytest

from pliant.models.dialogue.rewards import RewardWeights
from pliant.models.time import HOUR, MINUTE
from pliant.streams.events.internal import ConfigureJoiner, JoinerSettings
from pliant.streams.log.topics import Topic
from pliant.streams.processors.dialogue_joiner import DialogueJoiner
from tests.harness.processor_driver import ProcessorDriver, entries, replays

PAIR = {"entity": "m1", "relation": "composer"}
RETRIEVE = {"action": "retrieve_relation", "text": "who joined Heat?", "results": ["p7"], **PAIR}
ANSWER = {"action": "answer"}
CLARIFY = {"action": "clarify", "text": "who?", "options": [{"relation": "editor"}, PAIR]}
BASELINE = 0.25 * (1 - 1 / 6) + 0.15  # one utterance, and one retrieval that found something


def turns(*actions, dialogue="d"):
    events = [{"dialogue": dialogue, "turn": n, **action} for n, action in enumerate(actions)]
    return entries(Topic.DIALOGUE_TURNS, events)


def feedback(*events, dialogue="d"):
    return entries(Topic.FEEDBACK, [{"dialogue": dialogue, **event} for event in events])


def rewards(driver, dialogue="d"):
    published = sorted(driver.published(Topic.REWARDS), key=lambda each: each.revision)
    assert len({each.id for each in published}) == len(published)
    return {each.turn: each.reward for each in published if each.dialogue == dialogue}


def episode(driver):
    return max(driver.published(Topic.LEARNING_LOG), key=lambda each: each.revision).episode


def joined(scenario):
    return replays(DialogueJoiner, Topic.DIALOGUE_LOG, scenario)


@pytest.fixture
def joiner():
    return ProcessorDriver(DialogueJoiner, Topic.DIALOGUE_LOG)


def test_the_staffs_answer_to_an_open_dialogue_teaches_at_once():
    for driver in joined(turns(CLARIFY) + feedback({"source": "agent", "answers": ["p7"]})):
        assert (episode(driver).outcome, episode(driver).parse.rows) == ("abandoned", (("p7",),))


def test_a_retrieval_earns_the_share_of_its_results_that_are_new():
    results = [["a", "b"], ["b", "c", "d", "e"], [], ["a"]]
    for driver in joined(turns(*({"action": "retrieve_entity", "results": r} for r in results))):
        assert rewards(driver) == {0: 1.0, 1: 0.75, 2: 0.0, 3: 0.0}


@pytest.mark.parametrize(("times", "limits"), [(1, 0), (2, 1), (3, 1)])
def test_a_pair_is_announced_once_after_its_second_retrieval(times, limits):
    for driver in joined(turns(*[RETRIEVE] * times, RETRIEVE | {"relation": "editor"})):
        announced = driver.published(Topic.RETRIEVAL_LIMITS)
        assert [(each.entity, each.relation) for each in announced] == [("m1", "composer")] * limits


@pytest.mark.parametrize(
    ("ending", "given", "reward", "label"),
    [
        (ANSWER, [], None, None),
        (ANSWER, [{"success": True}], 0.6 + BASELINE, "composer"),
        (ANSWER, [{"success": False}], -1 + BASELINE, None),
        (ANSWER, [{"answers": ["p7", "p8"]}], 0.6 * 2 / 3 + BASELINE, None),
        (
            ANSWER,
            [{"success": False, "time": 1}, {"success": True, "time": 2}],
            0.6 + BASELINE,
            "composer",
        ),
        (ANSWER, [{"answers": ["p8"]}], -1 + BASELINE, None),
        (ANSWER, [{"rows": [["p7", 1995]]}], 0.6 + BASELINE, None),
        (ANSWER, [{"answers": ["Goldenthal"], "success": True}], 0.6 + BASELINE, "composer"),
        (
            ANSWER,
            [{"answers": ["p7", "p8"], "success": False, "source": "agent"}],
            -1 + BASELINE,
            None,
        ),
        (
            ANSWER,
            [{"success": False}, {"answers": ["p7"], "source": "agent"}],
            0.6 + BASELINE,
            None,
        ),
        (ANSWER, [{"source": "agent", "relation": "editor"}], -1 + BASELINE, "editor"),
        ({"action": "hand_off"}, [], BASELINE, None),
        ({"action": "hand_off"}, [{"success": True}], BASELINE, None),
        ({"action": "hand_off"}, [{"source": "agent", **PAIR}], BASELINE, "composer"),
    ],
)
def test_a_dialogue_is_judged_the_same_in_any_order(ending, given, reward, label):
    for driver in joined(turns(RETRIEVE, ending) + feedback(*given)):
        assert rewards(driver)[None] == pytest.approx(reward)
        assert episode(driver).label == label
        assert driver.processor.counts()["episodes"] == 1


@pytest.mark.parametrize(
    ("chosen", "given", "label"),
    [
        (0, [{"success": True}], "editor"),
        (1, [], "composer"),
        (1, [{"source": "agent", "relation": "writer"}], "writer"),
        (-1, [], None),
        (5, [], None),
    ],
)
def test_a_resolution_outranks_a_chosen_option_which_outranks_a_thumb(chosen, given, label):
    scenario = turns(CLARIFY, RETRIEVE | {"chosen": chosen, "text": None}, ANSWER) + feedback(
        *given
    )
    for driver in joined(scenario):
        assert (episode(driver).label, episode(driver).question) == (label, "who?")


def test_thirty_minutes_of_silence_abandon_a_dialogue(joiner):
    joiner.feed(*turns(CLARIFY))
    assert joiner.processor.deadline() == joiner.now + 30 * MINUTE
    assert not joiner.wait(29 * MINUTE)
    joiner.wait(MINUTE)
    assert episode(joiner).outcome == "abandoned"
    assert rewards(joiner)[None] == pytest.approx(-0.5 + 0.25 * 5 / 6)


@pytest.mark.fault
def test_each_dialogue_is_one_episode_whenever_it_is_rated(joiner):
    joiner.feed(*feedback({"success": True}, dialogue="C"))
    for name in "ABCD":
        joiner.feed(*turns(RETRIEVE, ANSWER, dialogue=name))
    joiner.feed(*feedback({"success": True, "id": 1}, dialogue="A"), after=HOUR)
    joiner.feed(*feedback({"success": False, "id": 2}, dialogue="A"), after=HOUR)
    joiner.feed(*feedback({"success": True}, dialogue="D"), after=23 * HOUR)

    final = [rewards(joiner, name)[None] for name in "ABCD"]
    assert final == pytest.approx([-1 + BASELINE, None, 0.6 + BASELINE, None])
    assert joiner.processor.counts() | {"episodes": 4, "late": 1} == joiner.processor.counts()
    (letter,) = joiner.published(Topic.DEAD_LETTERS)
    assert (letter.topic, json.loads(letter.data)) == (
        "feedback",
        {"dialogue": "D", "success": True},
    )


def test_windows_ignore_the_events_own_times(joiner):
    joiner.feed(*turns(RETRIEVE | {"time": "2020-01-01"}, ANSWER | {"time": "2020-01-01"}))
    joiner.feed(*feedback({"success": True, "time": "2020-02-01"}), after=MINUTE)
    assert episode(joiner).label == "composer"


def test_feedback_for_no_dialogue_is_a_dead_letter_and_then_forgotten(joiner):
    joiner.feed(*feedback({"success": True}))
    (letter,) = joiner.wait(24 * HOUR)
    assert "no turn" in letter.event.reason
    assert joiner.processor.deadline() is None


def test_a_different_turn_under_a_used_number_is_a_dead_letter(joiner):
    joiner.feed(*turns(RETRIEVE), *turns(CLARIFY))
    (letter,) = joiner.published(Topic.DEAD_LETTERS)
    assert "different turn 0" in letter.reason


def test_settings_apply_from_their_place_in_the_log(joiner):
    joiner.feed(*turns(RETRIEVE, ANSWER, dialogue="A"), *feedback({"success": False}, dialogue="A"))
    joiner.feed(ConfigureJoiner(JoinerSettings(rewards=RewardWeights(wrong_cost=3))))
    joiner.restart()
    joiner.feed(*turns(RETRIEVE, ANSWER, dialogue="B"), *feedback({"success": False}, dialogue="B"))
    assert [rewards(joiner, name)[None] for name in "AB"] == pytest.approx(
        [BASELINE - 1, BASELINE - 3]
    )


def test_open_dialogues_stay_within_the_memory_budget_and_none_is_lost(joiner):
    joiner.feed(ConfigureJoiner(JoinerSettings(memory_mb=0.05)))
    for number in range(2000):
        joiner.feed(*turns(CLARIFY, dialogue=number))
    counts = joiner.processor.counts()
    assert len(joiner.processor.dump()) < 50_000
    assert counts["open_dialogues"] + counts["episodes"] == 2000
    assert counts["closed_early"] > 1500
