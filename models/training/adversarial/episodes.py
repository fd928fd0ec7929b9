"""Plays many dialogues at once between the adversarial user and the real dialogue manager."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

import torch

from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.reply import Reply
from pliant.models.dialogue.simulated_user import BOT_QUESTIONS
from pliant.models.nlu.belief import Belief
from pliant.models.policy.actions import Head
from pliant.models.training.adversarial.adversarial_user import AdversarialUser, Utterance
from pliant.models.training.adversarial.bot_actor import respond
from pliant.models.training.adversarial.perturbations import GoalVariants
from pliant.models.training.adversarial.ppo import ActorCritic, Batch, Step
from pliant.models.training.policy.cross_fitting import CrossFitting
from pliant.models.training.policy.simulation import context_for

Side = Literal["user", "bot"]
T = TypeVar("T")


@dataclass
class TurnPair:
    """One utterance and the bot's reply, with the steps that led to each."""

    user_steps: list[Step] = field(default_factory=list)
    bot_steps: list[Step] = field(default_factory=list)
    utterance: Utterance | None = None
    """None if the user left."""
    reply: Reply | None = None


@dataclass
class PlayedEpisode:
    variants: GoalVariants
    turns: list[TurnPair] = field(default_factory=list)
    moves: list[str] = field(default_factory=list)
    """The user's moves."""
    result: Literal["right", "wrong", "handed_off", "abandoned"] = "abandoned"
    bot_return: float = 0.0
    final_belief: Belief = field(default_factory=Belief)

    def trajectory(self, side: Side) -> list[Step]:
        steps = (turn.user_steps if side == "user" else turn.bot_steps for turn in self.turns)
        return [step for of_turn in steps for step in of_turn]


def play(
    cross_fitting: CrossFitting,
    goals: Sequence[GoalVariants],
    user: ActorCritic | None,
    bot: ActorCritic | Head,
    generator: torch.Generator,
) -> list[PlayedEpisode]:
    """Play a dialogue for each goal, in lockstep, so that one forward pass decides for them all.

    A side that is no `ActorCritic` takes each step's `teacher_action`.
    """
    episodes = [PlayedEpisode(variants) for variants in goals]
    running = [_dialogue(cross_fitting, episode, bot) for episode in episodes]
    while waiting := [(dialogue, due) for dialogue in running if (due := next(dialogue, None))]:
        running = [dialogue for dialogue, _ in waiting]
        for side, policy in (("user", user), ("bot", bot)):
            steps = [step for _, (whose, step) in waiting if whose == side]
            actions = [step.teacher_action for step in steps]
            if steps and isinstance(policy, ActorCritic):
                probabilities = policy.log_probs(Batch.of(steps)).exp()
                actions = torch.multinomial(probabilities, 1, generator=generator)[:, 0].tolist()
            for step, action in zip(steps, actions, strict=True):
                step.action = action
    return episodes


def _dialogue(
    cross_fitting: CrossFitting, episode: PlayedEpisode, bot: ActorCritic | Head
) -> Iterator[tuple[Side, Step]]:
    """Fill in an episode, pausing at each step until the caller has set its action."""
    goal, returns = episode.variants.goal, cross_fitting.returns
    if goal.hides_facts:  # a hand-off is then the right thing to do
        returns = replace(returns, hand_off_penalty=0)
    manager = DialogueManager(context_for(cross_fitting.context_of(goal), goal))
    user = AdversarialUser(episode.variants)
    teacher, reply = None if isinstance(bot, ActorCritic) else bot, None
    while reply is None or reply.action in BOT_QUESTIONS:
        episode.turns.append(turn := TurnPair())
        speaking = user.answer(reply.options) if reply else user.ask()
        turn.utterance = yield from _record("user", turn.user_steps, speaking)
        if turn.utterance is None:
            episode.bot_return = returns.return_of(manager.turns, "abandoned")
            break
        if reply:
            # A real user might have left here, so the bot's question is charged for that risk.
            asking = episode.turns[-2].bot_steps[-1]
            asking.reward = returns.impatience * returns.return_of(manager.turns, "abandoned")
            asking.discount = 1 - returns.impatience
        if turn.utterance.text is None:
            manager.hear_choice(turn.utterance.option, cross_fitting.at)
        else:
            manager.hear(turn.utterance.text, cross_fitting.at)
        responding = respond(manager, goal, teacher)
        reply = turn.reply = yield from _record("bot", turn.bot_steps, responding)
    else:
        is_right = goal.is_answered_by(reply)
        episode.bot_return = returns.return_of(manager.turns, reply.action, float(is_right))
        if reply.action == "hand_off":
            episode.result = "handed_off"
        else:
            episode.result = "right" if is_right else "wrong"
    episode.trajectory("bot")[-1].reward = episode.bot_return
    episode.moves, episode.final_belief = user.moves, manager.situation(0).belief


def _record(
    side: Side, steps: list[Step], deciding: Generator[Step, None, T]
) -> Generator[tuple[Side, Step], None, T]:
    """Like `yield from deciding`, but tag each step with its side and append it to `steps`."""
    while True:
        try:
            steps.append(next(deciding))
        except StopIteration as end:
            result: T = end.value
            return result
        yield side, steps[-1]
