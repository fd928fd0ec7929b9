import pytest

from pliant.models.dialogue.episodes import Episode
from pliant.models.online import episode_sampling
from pliant.models.online.episode_sampling import EpisodeSampler, Use
from pliant.models.time import SECOND
from pliant.streams.client.admin import AdminClient
from pliant.streams.client.episodes import EpisodeReader, latest_episodes
from pliant.streams.log.topics import Topic

UNRATED, FAILED = Episode("answer"), Episode("hand_off", success=False)


@pytest.fixture(autouse=True)
def small_bursts(monkeypatch):
    monkeypatch.setattr(episode_sampling, "DIALOGUE_BURST", 10)
    monkeypatch.setattr(episode_sampling, "LABEL_BURST", 5)


def uses(episodes, per_second=10, apart=0):
    sampler = EpisodeSampler()
    return [sampler.use_of(e, None, n * apart, per_second) for n, e in enumerate(episodes)]


def test_traffic_below_the_rate_is_not_sampled():
    assert set(uses([UNRATED] * 1000, apart=SECOND // 9)) == {Use.ALL}
    assert set(uses([UNRATED] * 1000, per_second=0)) == {Use.ALL}


def test_a_flood_is_sampled_to_its_end_whatever_its_outcomes():
    taken = [n for n, use in enumerate(uses([UNRATED] * 10_000)) if use is Use.ALL]
    assert len(taken) == pytest.approx(110, abs=2)
    assert taken[-1] > 9800
    mixed = uses([FAILED, UNRATED] * 5000)
    assert [n for n, use in enumerate(mixed) if use is Use.ALL] == taken


def test_a_common_relation_crowds_out_neither_a_rare_one_nor_a_correction_nor_staff():
    common = Episode("answer", label="price", success=True)
    others = [
        Episode("answer", label="weight", success=True),
        Episode("answer", label="price", success=False),
        Episode("answer", label="price", success=True, is_staff_verified=True),
    ]
    assert uses([common] * 50 + others)[-4:] == [Use.NOTHING, *[Use.LABELS] * 3]


def test_under_load_every_dialogue_is_scored_and_a_withdrawn_label_is_dropped(system):
    def rate(name, success):
        return {"dialogue": name, "success": success}

    answer = {"turn": 0, "action": "answer", "entity": "Ana", "results": ["x"]}
    names = {f"d{n}": "price" for n in range(60)} | {"rare": "weight"}
    system.send(
        Topic.DIALOGUE_TURNS,
        [answer | {"dialogue": d, "relation": r, "text": f"{r} {d}"} for d, r in names.items()],
    )
    system.configure(joiner={"sample_per_second": 0.001})
    system.settle()
    system.send(Topic.FEEDBACK, [rate(name, True) for name in names])
    system.settle()
    store = AdminClient(system.log).controller.state.store
    assert (len(store.tasks["price"].examples), len(store.tasks["weight"].examples)) == (15, 1)
    assert len(store.tasks["price"].monitor.success.outcomes) == 10
    assert not store.tasks["weight"].monitor.success.outcomes
    assert latest_episodes(system.log, lambda entry: entry.episode.success).keys() == names.keys()
    assert (
        len(dict.fromkeys(e.dialogue for e, _ in EpisodeReader(system.log, sample=True).catch_up()))
        == 10
    )
    assert sum(event["revision"] == 1 for event in system.tail(Topic.REWARDS)) == len(names)

    system.send(Topic.FEEDBACK, [rate("rare", False)])
    system.settle()
    assert not AdminClient(system.log).controller.state.store.tasks["weight"].examples
