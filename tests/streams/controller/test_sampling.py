import pytest
from hypothesis import given
from hypothesis import strategies as st

from pliant.models.dialogue.episodes import Episode, to_episode
from pliant.models.dialogue.rewards import RewardWeights, dialogue_reward
from pliant.models.dialogue.turns import Feedback, Turn
from pliant.models.graph.deltas import Stamp
from pliant.models.online.episode_sampling import EpisodeSampler, SampleSettings, is_routine
from pliant.models.time import SECOND
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.dialogue_stats import DialogueStats
from pliant.streams.client.episodes import latest_episodes
from pliant.streams.log.topics import Topic

SMALL = SampleSettings(burst=100)


def drawn(count, settings=SMALL, apart=0):
    sampler = EpisodeSampler()
    return [n for n in range(count) if sampler.draws(n * apart, settings)]


def test_traffic_below_the_rate_is_not_sampled():
    assert len(drawn(1000, apart=SECOND // 9)) == 1000
    assert len(drawn(1000, SampleSettings(per_second=0, burst=100))) == 1000


def test_a_flood_is_sampled_to_its_end():
    taken = drawn(10_000)
    assert len(taken) == pytest.approx(199, abs=2)
    assert taken[-1] > 9800


def test_a_common_relation_crowds_out_neither_a_rare_one_nor_a_correction_nor_staff():
    episodes = [
        *[Episode("answer", label="price", success=True)] * 3,
        Episode("answer", label="weight", success=True),
        Episode("answer", label="price", success=False),
        Episode("answer", label="price", success=True, is_staff_verified=True),
    ]
    sampler = EpisodeSampler()
    wanted = [sampler.wants_label(episode, 0, SMALL) for episode in episodes]
    assert wanted == [True, True, False, True, True, True]


@given(
    st.lists(st.sampled_from(["retrieve_relation", "answer", "hand_off", "ask_slot"]), max_size=2),
    st.lists(
        st.builds(
            Feedback,
            stamp=st.just(Stamp(0, 0, "")),
            success=st.sampled_from([True, True, False, None]),
            source=st.sampled_from([None, "user", "agent"]),
            answers=st.sampled_from([None, None, ("y",)]),
        ),
        max_size=2,
    ),
)
def test_a_routine_dialogues_reward_is_that_of_its_episode(actions, feedback):
    turns = [Turn(turn=n, action=a, results=("x",)) for n, a in enumerate([*actions, "answer"])]
    episode, weights = to_episode(turns, feedback, RewardWeights()), RewardWeights()
    if is_routine(turns, feedback):
        assert episode.reward == dialogue_reward(turns, "answer", 1 if feedback else None, weights)
    else:
        assert feedback or set(actions) - {"retrieve_relation"}


def test_under_load_rewards_and_failures_are_whole_and_rates_are_unbiased(system):
    def rate(names, success):
        system.send(Topic.FEEDBACK, [{"dialogue": name, "success": success} for name in names])
        system.settle()

    def failures():
        return latest_episodes(system.log, lambda entry: entry.episode.success is False).keys()

    answer = {"turn": 0, "action": "answer", "entity": "Ana", "results": ["x"]}
    names = {f"d{n}": "price" for n in range(160)} | {"rare": "weight"}
    bad = {f"d{n}" for n in range(0, 160, 4)}
    system.configure(joiner={"sample": {"per_second": 0.001, "burst": 100}})
    system.settle()
    system.send(
        Topic.DIALOGUE_TURNS,
        [answer | {"dialogue": d, "relation": r, "text": f"{r} {d}"} for d, r in names.items()],
    )
    system.settle()
    rate([name for name in names if name not in bad], True)
    rate(sorted(bad), False)
    tasks = AdminClient(system.log).controller.state.store.tasks
    assert (len(tasks["price"].examples), len(tasks["weight"].examples)) == (75 + 2, 1)
    assert not tasks["weight"].monitor.success.outcomes
    assert failures() == bad
    assert sum(event["revision"] == 1 for event in system.tail(Topic.REWARDS)) == len(names)
    (stats := DialogueStats(system.log)).catch_up(())
    assert stats.totals()["success"] == 0.75

    rate(["d156"], True)
    rate(["rare"], False)
    assert failures() == bad - {"d156"} | {"rare"}
    assert not AdminClient(system.log).controller.state.store.tasks["weight"].examples
