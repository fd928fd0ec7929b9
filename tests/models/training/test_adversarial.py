"""Adversarial training: the user's constraints and rewards, and the training loop."""

from collections import Counter
from statistics import fmean

import pytest
import torch

from pliant.models.dialogue.manager import DialogueManager
from pliant.models.policy.rule_policy import RuleHead
from pliant.models.training.adversarial.adversarial_user import MOVES, random_user
from pliant.models.training.adversarial.environment import Environment, Rng
from pliant.models.training.adversarial.error_analysis import group_failures
from pliant.models.training.adversarial.settings import SparringSettings
from pliant.models.training.adversarial.training_loop import (
    RoundMetrics,
    reward_user,
    spar,
    train_bot,
    train_user,
    warm_start,
)
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.policy.simulation import Simulation
from pliant.models.training.policy.user_goals import Goal
from tests.harness.system import System
from tests.models.training.small_deployment import fill_log, inputs_of

pytestmark = pytest.mark.xdist_group("sparring")

NEVER_ASKS_NAMES = RuleHead(max_slot_questions=0)


class PatientPolicy:
    """Asks for the name while it has no clear one, and then offers readings until one is picked."""

    def choose(self, situation, allowed):
        is_sure = situation.belief.readings and situation.belief.readings[0].probability > 0.9
        order = ["answer", "retrieve_relation"] * bool(is_sure) + [
            "clarify",
            "ask_slot",
            "hand_off",
        ]
        return min((a for a in allowed if a.kind in order), key=lambda a: order.index(a.kind)), 1.0


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    with System(tmp_path_factory.mktemp("deployment"), rule={"max_slot_questions": 0}) as system:
        fill_log(system)
        return Environment(inputs_of(system), lambda texts: [200.0] * len(texts))


@pytest.fixture(scope="module")
def warm(env):
    return warm_start(env, 64, Rng.of(0))


def flat_weights(model):
    return torch.cat([tensor.flatten() for tensor in model.weights.values()]).tolist()


def test_each_side_is_frozen_while_the_other_learns(env, warm):
    user, bot = flat_weights(warm.user), flat_weights(warm.bot)
    first, _ = train_user(env, warm, 32, Rng.of(1))
    assert flat_weights(first.bot) == bot
    assert (learned := flat_weights(first.user)) != user
    second = train_bot(env, first, 16, Rng.of(2))
    assert flat_weights(second.user) == learned
    assert flat_weights(second.bot) != bot
    assert flat_weights(second.warm_user) == user


def test_the_user_finds_a_weakness_that_its_warm_start_seldom_hits(env, warm):
    trained = warm
    for number in range(8):
        trained, _ = train_user(env, trained, 128, Rng.of(number))
    before, after = (env.play(s.user, NEVER_ASKS_NAMES, 100, Rng.of()) for s in (warm, trained))
    assert fmean(episode.result == "right" for episode in before) > 0.85
    assert fmean(episode.result == "right" for episode in after) < 0.6
    with_patient_bot = env.play(trained.user, PatientPolicy(), 100, Rng.of())
    worst = group_failures(after, with_patient_bot)[0]
    assert (worst.cause, worst.after) == ("The entity was not named, and it was never found", 0)
    assert all("unnamed" in episode.moves for episode in worst.examples)


def test_whatever_the_user_does_it_keeps_its_constraints_and_a_patient_bot_wins(env):
    episodes = env.play(random_user(), PatientPolicy(), 400, Rng.of(3))
    assert {move for episode in episodes for move in episode.moves} >= set(MOVES) - {"leave"}
    for episode in episodes:
        goal, said = episode.variants.goal, [turn.utterance for turn in episode.turns]
        for option in (utterance.option for utterance in said if utterance and utterance.option):
            assert option.entity in (None, goal.entity)
            assert option.relation in (None, goal.label)
        assert None not in said[:2]
    assert Counter(episode.result for episode in episodes) == {"right": 400}


def test_an_option_is_not_meant_if_the_part_that_it_omits_is_wrong(env):
    manager = DialogueManager(env.cross_fitting.contexts[0])
    options = manager.say("what is the price of Alder", 0).options
    assert [option.relation for option in options] == [None] * 3
    assert Goal("", "", options[1].entity, "price").pick(options) == options[1]
    assert Goal("", "", options[1].entity, "weight").pick(options) is None
    # The same vague name again must not settle it on the first option.
    assert manager.say("Alder", 0).action == "clarify"


def test_the_user_of_simulations_refuses_such_options_too(env):
    class Listener(PatientPolicy):
        def choose(self, situation, allowed):
            believed.append(situation.belief.readings)
            return super().choose(situation, allowed)

    cross_fitting, question, believed = env.cross_fitting, "what is the price of Alder", []
    entity = DialogueManager(cross_fitting.contexts[0]).say(question, 0).options[0].entity
    goal = Goal(question, "Alder", entity, "weight")
    simulation = Simulation(
        cross_fitting.contexts[0], goal, cross_fitting.returns, cross_fitting.at
    )
    simulation.expected_return(Listener())
    before, after = ([(r.entity, r.key) for r in readings] for readings in believed[:2])
    assert (entity, "price") in before
    assert (entity, "price") not in after


def test_difficulty_adds_up_to_what_the_bot_lost(env, warm):
    episodes = env.play(random_user(), NEVER_ASKS_NAMES, 50, Rng.of(4))
    terms = reward_user(env, episodes, warm.bot)
    utterances = sum(len(episode.turns) for episode in episodes)
    assert terms["difficulty"] * utterances == pytest.approx(
        sum(1 - e.bot_return for e in episodes)
    )
    won = sum(episode.result == "right" for episode in episodes)
    assert terms["obstruction"] == pytest.approx(1 - won / utterances)


def test_the_three_sets_of_goals_are_disjoint(env):
    sets = env.training_goals, env.validation_goals, env.test_goals
    assert [len(goals) for goals in sets] == [160, 40, 40]
    assert len({goal.question for goals in sets for goal in goals}) == 240


@pytest.fixture
def shortened(env, monkeypatch):
    monkeypatch.setattr("pliant.models.training.adversarial.ppo._IMITATION_SHAPE", (20, 32))
    monkeypatch.setattr("pliant.models.training.adversarial.training_loop.BOT_UPDATES", 2)
    monkeypatch.setattr(env, "validation_goals", env.validation_goals[:10])


@pytest.mark.usefixtures("shortened")
def test_it_stops_when_the_scripted_user_sees_no_gain(env):
    def idle(env, state, size, rng):
        return state, dict.fromkeys(RoundMetrics._fields[:-2], 0.0)

    state = spar(env, SparringSettings(patience=2, dialogues=16), Checkpointer(), idle)
    assert len(state.rounds) == state.best_round + 3 <= 4


@pytest.mark.usefixtures("shortened")
def test_a_resumed_run_ends_as_an_unbroken_one(env):
    class Interrupting(Checkpointer):
        kept = None

        def load(self, stage):
            return self.kept

        def save(self, stage, tensors):
            is_first, self.kept = self.kept is None, tensors
            if is_first:
                raise KeyboardInterrupt

    settings, checkpointer = SparringSettings(rounds=2, dialogues=16), Interrupting()
    with pytest.raises(KeyboardInterrupt):
        spar(env, settings, checkpointer)
    resumed, unbroken = spar(env, settings, checkpointer), spar(env, settings, Checkpointer())
    assert resumed.rounds == unbroken.rounds
    for role in ("user", "bot", "best_bot"):
        assert flat_weights(getattr(resumed, role)) == flat_weights(getattr(unbroken, role))
