"""The switch on graph questions: would it beat a threshold on the first reading's chance?"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from benchmarks.arrivals import load_history, publish
from benchmarks.questions import Shape, World
from benchmarks.replies.curves import Curve, Flags, curve
from pliant import Bot
from pliant.adapters.demo.simulated_user import Need
from pliant.models.embeddings import Vectors
from pliant.models.training.optimizer import Checkpointer, TrainingLoop
from pliant.models.training.responses.losses import switch_loss
from pliant.streams.log.topics import Topic

_STEPS = 400
_BATCH = 256
_READINGS = 5


def measure(questions: Path, scratch: Path, seed: int) -> dict[str, Curve]:
    """The switch learns on some questions that the rows have not seen, and is judged on others."""
    world, log, config = (
        World(questions, seed, Shape()),
        str(scratch / f"{seed}"),
        scratch / "a.yaml",
    )
    config.write_text("{}")
    publish(log, config, Topic.GRAPH_DELTAS, world.deltas(world.new))
    load_history(log, config, world)
    needs = [world.need(each) for each in (*world.old_live, *world.old_probes, *world.new_probes)]
    with Bot(log, config=config, record=False) as bot:
        signs, is_right = _first_readings(bot, needs)
    is_tested = np.random.default_rng(seed).random(len(needs)) < 0.5
    doubts = _train_switch(torch.tensor(signs[~is_tested]), is_right[~is_tested], seed)(
        torch.tensor(signs[is_tested])
    )
    return {
        "The switch": curve(is_right[is_tested], doubts.detach().numpy()[:, 0]),
        "A threshold": curve(is_right[is_tested], -signs[is_tested, 0]),
    }


def _first_readings(bot: Bot, needs: Sequence[Need]) -> tuple[Vectors, Flags]:
    signs, is_right = [], []
    for need in needs:
        found = bot.suggest(need.question).candidates
        chances = np.array([*(each.confidence for each in found), *[0.0] * _READINGS])[:_READINGS]
        row = bot.subscription.bundle.classifiers.get(found[0].relation) if found else None
        odds = np.log(chances + 1e-3) - np.log(1 - chances + 1e-3)
        entities = len({each.entity for each in found[:_READINGS]})
        signs.append([*odds / 3, 1 - chances.sum(), np.log1p(row.examples if row else 0), entities])
        is_right.append(
            bool(found) and (found[0].entity, found[0].relation) == (need.entity, need.relation)
        )
    return np.array(signs, np.float32), np.array(is_right)


def _train_switch(signs: torch.Tensor, is_right: Flags, seed: int) -> torch.nn.Module:
    generator = torch.manual_seed(seed)
    layers = torch.nn.Linear(signs.shape[1], 16), torch.nn.Tanh(), torch.nn.Linear(16, 1)
    switch = torch.nn.Sequential(*layers)
    descent = TrainingLoop(
        "switch", dict(switch.named_parameters()), 0.01, _STEPS, Checkpointer(), {}
    )
    for _ in descent:
        drawn = torch.randint(len(signs), (_BATCH,))
        loss = switch_loss(switch(signs[drawn])[:, 0], ~torch.tensor(is_right)[drawn], generator)
        loss.backward()  # type: ignore[no-untyped-call]
        descent.step()
    return switch
