from collections import Counter
from statistics import fmean

import pytest
import torch

from pliant.models.dialogue.manager import DialogueManager
from pliant.models.policy.rule_policy import RuleHead
from pliant.models.training.adversarial.adversarial_user import MOVES, random_user
from pliant.models.training.adversarial.environment import Dice, Gym
from pliant.models.training.adversarial.error_analysis import weak_spots
from pliant.models.training.adversarial.settings import SparringSettings
from pliant.models.training.adversarial.training_loop import (
    Round,
    pay_user,
    spar,
    train_bot,
    train_user,
    warm_up,
)
from pliant.models.training.optimizer import Checkpointer
from pliant.models.training.policy.simulation import Simulation
from pliant.models.training.policy.user_goals import Goal
from tests.harness.system import System
from tests.models.training.town import inputs_of, open_town

pytestmark = pytest.mark.xdist_group("sparring")

NEVER_ASKS_NAMES = RuleHead(max_slot_questions=0)


class Prompter:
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
def gym(tmp_path_factory):
    with System(tmp_path_factory.mktemp("town"), rule={"max_slot_questions": 0}) as system:
        open_town(system)
        return Gym(inputs_of(system), lambda texts: [200.0] * len(texts))


@pytest.fixture(scope="module")
def warm(gym):
    return warm_up(gym, 64, Dice.of(0))


def numbers(player):
    return torch.cat([each.flatten() for each in player.weights.values()]).tolist()


def test_each_side_is_frozen_while_the_other_learns(gym, warm):
    user, bot = numbers(warm.user), numbers(warm.bot)
    first, _ = train_user(gym, warm, 32, Dice.of(1))
    assert numbers(first.bot) == bot
    assert (learned := numbers(first.user)) != user
    second = train_bot(gym, first, 16, Dice.of(2))
    assert numbers(second.user) == learned
    assert numbers(second.bot) != bot
    assert numbers(second.warm_user) == user


def test_the_user_finds_the_hole_that_its_warm_start_seldom_hits(gym, warm):
    trained = warm
    for number in range(8):
        trained, _ = train_user(gym, trained, 128, Dice.of(number))
    before, after = (gym.play(s.user, NEVER_ASKS_NAMES, 100, Dice.of()) for s in (warm, trained))
    assert fmean(bout.result == "right" for bout in before) > 0.85
    assert fmean(bout.result == "right" for bout in after) < 0.6
    mended = gym.play(trained.user, Prompter(), 100, Dice.of())
    worst = weak_spots(after, mended)[0]
    assert (worst.cause, worst.after) == ("The entity was not named, and it was never found", 0)
    assert all("unnamed" in each.moves for each in worst.examples)


def test_whatever_the_user_does_it_keeps_its_vows_and_a_patient_bot_wins(gym):
    bouts = gym.play(random_user(), Prompter(), 400, Dice.of(3))
    assert {move for bout in bouts for move in bout.moves} >= set(MOVES) - {"leave"}
    for bout in bouts:
        said = [each.said for each in bout.exchanges]
        assert all(
            bout.wish.goal.is_meant(each.option, None) for each in said if each and each.option
        )
        assert None not in said[:2]
    assert Counter(bout.result for bout in bouts) == {"right": 400}


def test_an_option_is_not_meant_if_what_it_takes_for_granted_is_wrong(gym):
    manager = DialogueManager(gym.cross_fitting.contexts[0])
    options = manager.say("what is the price of Alder", 0).options
    assert [each.relation for each in options] == [None] * 3
    for label, is_meant in (("price", True), ("weight", False)):
        goal = Goal("", "", options[0].entity, label)
        assert goal.is_meant(options[0], manager.leading) == is_meant
    # The same vague name again must not settle it on the first option.
    assert manager.say("Alder", 0).action == "clarify"


def test_the_user_of_simulations_refuses_such_options_too(gym):
    class Listener(Prompter):
        def choose(self, situation, allowed):
            believed.append(situation.belief.readings)
            return super().choose(situation, allowed)

    cross_fitting, question, believed = gym.cross_fitting, "what is the price of Alder", []
    entity = DialogueManager(cross_fitting.contexts[0]).say(question, 0).options[0].entity
    goal = Goal(question, "Alder", entity, "weight")
    Simulation(cross_fitting.contexts[0], goal, cross_fitting.returns, cross_fitting.at).play(
        Listener()
    )
    before, after = ([(each.entity, each.key) for each in some] for some in believed[:2])
    assert (entity, "price") in before
    assert (entity, "price") not in after


def test_difficulty_adds_up_to_what_the_bot_lost(gym, warm):
    bouts = gym.play(random_user(), NEVER_ASKS_NAMES, 50, Dice.of(4))
    terms = pay_user(gym, bouts, warm.bot)
    utterances = sum(len(bout.exchanges) for bout in bouts)
    assert terms["difficulty"] * utterances == pytest.approx(sum(1 - b.earned for b in bouts))
    won = sum(bout.result == "right" for bout in bouts)
    assert terms["obstruction"] == pytest.approx(1 - won / utterances)


def test_the_three_sets_of_goals_are_apart(gym):
    sets = gym.for_training, gym.for_stopping, gym.for_gate
    assert [len(each) for each in sets] == [160, 40, 40]
    assert len({goal.question for each in sets for goal in each}) == 240


@pytest.fixture
def hasty(gym, monkeypatch):
    monkeypatch.setattr("pliant.models.training.adversarial.ppo._IMITATION_SHAPE", (20, 32))
    monkeypatch.setattr("pliant.models.training.adversarial.training_loop.BOT_UPDATES", 2)
    monkeypatch.setattr(gym, "for_stopping", gym.for_stopping[:10])


@pytest.mark.usefixtures("hasty")
def test_it_stops_when_the_independent_user_sees_no_gain(gym):
    def idle(gym, standing, size, dice):
        return standing, dict.fromkeys(Round._fields[:-2], 0.0)

    standing = spar(gym, SparringSettings(patience=2, dialogues=16), Checkpointer(), idle)
    assert len(standing.rounds) == standing.best_round + 3 <= 4


@pytest.mark.usefixtures("hasty")
def test_a_run_that_is_cut_off_ends_as_an_unbroken_one(gym):
    class Cut(Checkpointer):
        kept = None

        def recall(self, stage):
            return self.kept

        def keep(self, stage, tensors):
            is_first, self.kept = self.kept is None, tensors
            if is_first:
                raise KeyboardInterrupt

    settings, checkpointer = SparringSettings(rounds=2, dialogues=16), Cut()
    with pytest.raises(KeyboardInterrupt):
        spar(gym, settings, checkpointer)
    resumed, unbroken = spar(gym, settings, checkpointer), spar(gym, settings, Checkpointer())
    assert resumed.rounds == unbroken.rounds
    for role in ("user", "bot", "best_bot"):
        assert numbers(getattr(resumed, role)) == numbers(getattr(unbroken, role))
