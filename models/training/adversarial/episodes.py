"""Many dialogues at once between the two sides, on the real engine."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

import torch

from pliant.models.dialogue.manager import DialogueManager
from pliant.models.dialogue.reply import Reply
from pliant.models.nlu.belief import Belief
from pliant.models.policy.actions import Head
from pliant.models.training.adversarial.adversarial_user import User, Utterance
from pliant.models.training.adversarial.bot_actor import respond
from pliant.models.training.adversarial.perturbations import Wish
from pliant.models.training.adversarial.ppo import Batch, Player, Step
from pliant.models.training.policy.cross_fitting import CrossFitting, fold_of
from pliant.models.training.policy.simulation import context_for

Side = Literal["user", "bot"]
Result = Literal["right", "wrong", "handed_off", "abandoned"]
Decided = TypeVar("Decided")


@dataclass
class Exchange:
    """What the user did, and what the bot did about it. A user who leaves says nothing."""

    user: list[Step] = field(default_factory=list)
    bot: list[Step] = field(default_factory=list)
    said: Utterance | None = None
    reply: Reply | None = None


@dataclass
class Bout:
    wish: Wish
    exchanges: list[Exchange] = field(default_factory=list)
    moves: list[str] = field(default_factory=list)
    result: Result = "abandoned"
    earned: float = 0.0
    """The bot's return."""
    belief: Belief = field(default_factory=Belief)
    """The bot's last."""

    def steps(self, side: Side) -> list[Step]:
        return [step for each in self.exchanges for step in getattr(each, side)]


def play(
    cross_fitting: CrossFitting,
    wishes: Sequence[Wish],
    user: Player | None,
    bot: Player | Head,
    dice: torch.Generator,
) -> list[Bout]:
    """In lockstep, so that each network decides for all dialogues in one pass.

    With no player, the user keeps to the habits of the logs.
    """
    bouts = [Bout(wish) for wish in wishes]
    running = [_dialogue(cross_fitting, bout, bot) for bout in bouts]
    players = {"user": user, "bot": bot}
    while waiting := [(each, asked) for each in running if (asked := next(each, None))]:
        running = [each for each, _ in waiting]
        for side, player in players.items():
            steps = [step for _, (whose, step) in waiting if whose == side]
            choices = [step.habit for step in steps]
            if steps and isinstance(player, Player):
                chances = player.log_chances(Batch.of(steps)).exp()
                choices = torch.multinomial(chances, 1, generator=dice)[:, 0].tolist()
            for step, choice in zip(steps, choices, strict=True):
                step.choice = choice
    return bouts


def _dialogue(
    cross_fitting: CrossFitting, bout: Bout, bot: Player | Head
) -> Iterator[tuple[Side, Step]]:
    goal = bout.wish.goal
    returns = (
        replace(cross_fitting.returns, giving_up=0) if goal.is_hidden else cross_fitting.returns
    )
    manager, user = (
        DialogueManager(context_for(cross_fitting.contexts[fold_of(goal.question)], goal)),
        User(bout.wish),
    )
    teacher, reply = None if isinstance(bot, Player) else bot, None
    while reply is None or reply.action in ("clarify", "ask_slot"):
        bout.exchanges.append(now := Exchange())
        speaking = user.answer(reply, manager.leading) if reply else user.ask()
        now.said = yield from _noting("user", now.user, speaking)
        if now.said is None:
            bout.earned = returns.return_of(manager.turns, "abandoned")
            break
        if reply:
            # The sparring user may not leave yet, but a real one might: price the question so.
            asking = bout.exchanges[-2].bot[-1]
            asking.reward = returns.impatience * returns.return_of(manager.turns, "abandoned")
            asking.discount = 1 - returns.impatience
        if now.said.text is None:
            manager.hear_choice(now.said.option, cross_fitting.at)
        else:
            manager.hear(now.said.text, cross_fitting.at)
        reply = now.reply = yield from _noting("bot", now.bot, respond(manager, goal, teacher))
    else:
        is_right = goal.is_answered_by(reply)
        bout.result = (
            "handed_off" if reply.action == "hand_off" else "right" if is_right else "wrong"
        )
        bout.earned = returns.return_of(manager.turns, reply.action, float(is_right))
    bout.steps("bot")[-1].reward = bout.earned
    bout.moves, bout.belief = user.moves, manager.situation(0).belief


def _noting(
    side: Side, steps: list[Step], deciding: Generator[Step, None, Decided]
) -> Generator[tuple[Side, Step], None, Decided]:
    while True:
        try:
            steps.append(next(deciding))
        except StopIteration as end:
            decided: Decided = end.value
            return decided
        yield side, steps[-1]
