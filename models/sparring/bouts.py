"""Many dialogues at once between the two sides, on the real engine."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

import torch

from pliant.models.coaching.rehearsal import staged
from pliant.models.coaching.theatre import Theatre, fold_of
from pliant.models.dialogue.engine import Engine
from pliant.models.dialogue.replies import Reply
from pliant.models.policy.actions import Head
from pliant.models.policy.belief import Belief
from pliant.models.sparring.bot import respond
from pliant.models.sparring.ppo import Batch, Player, Step
from pliant.models.sparring.user import User, Utterance
from pliant.models.sparring.wishes import Wish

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
    theatre: Theatre,
    wishes: Sequence[Wish],
    user: Player | None,
    bot: Player | Head,
    dice: torch.Generator,
) -> list[Bout]:
    """In lockstep, so that each network decides for all dialogues in one pass.

    With no player, the user keeps to the habits of the logs.
    """
    bouts = [Bout(wish) for wish in wishes]
    running = [_dialogue(theatre, bout, bot) for bout in bouts]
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


def _dialogue(theatre: Theatre, bout: Bout, bot: Player | Head) -> Iterator[tuple[Side, Step]]:
    goal = bout.wish.goal
    stakes = replace(theatre.stakes, giving_up=0) if goal.is_hidden else theatre.stakes
    engine, user = Engine(staged(theatre.stages[fold_of(goal.question)], goal)), User(bout.wish)
    teacher, reply = None if isinstance(bot, Player) else bot, None
    while reply is None or reply.action in ("clarify", "ask_slot"):
        bout.exchanges.append(now := Exchange())
        speaking = user.answer(reply, engine.leading) if reply else user.ask()
        now.said = yield from _noting("user", now.user, speaking)
        if now.said is None:
            bout.earned = stakes.return_of(engine.turns, "abandoned")
            break
        if reply:
            # The sparring user may not leave yet, but a real one might: price the question so.
            asking = bout.exchanges[-2].bot[-1]
            asking.reward = stakes.impatience * stakes.return_of(engine.turns, "abandoned")
            asking.discount = 1 - stakes.impatience
        if now.said.text is None:
            engine.hear_choice(now.said.option, theatre.at)
        else:
            engine.hear(now.said.text, theatre.at)
        reply = now.reply = yield from _noting("bot", now.bot, respond(engine, goal, teacher))
    else:
        is_right = goal.is_answered_by(reply)
        bout.result = (
            "handed_off" if reply.action == "hand_off" else "right" if is_right else "wrong"
        )
        bout.earned = stakes.return_of(engine.turns, reply.action, float(is_right))
    bout.steps("bot")[-1].reward = bout.earned
    bout.moves, bout.belief = user.moves, engine.situation(0).belief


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
