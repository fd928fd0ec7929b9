"""Whether a deferral model would beat a confidence threshold on graph questions."""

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
from pliant.models.training.responses.losses import deferral_loss
from pliant.streams.log.topics import Topic

_STEPS = 400
_BATCH = 256
_READINGS = 5


def measure(questions: Path, scratch: Path, seed: int) -> dict[str, Curve]:
    """Train the deferral model on half of the unseen questions, and test it on the rest."""
    world = World(questions, seed, Shape())
    log, config = str(scratch / f"{seed}"), scratch / "a.yaml"
    config.write_text("{}")
    publish(log, config, Topic.GRAPH_DELTAS, world.deltas(world.new))
    load_history(log, config, world)
    needs = [world.need(q) for q in (*world.old_live, *world.old_probes, *world.new_probes)]
    with Bot(log, config=config, record=False) as bot:
        inputs, is_right = _first_readings(bot, needs)
    is_tested = np.random.default_rng(seed).random(len(needs)) < 0.5
    model = _train_deferral(torch.tensor(inputs[~is_tested]), is_right[~is_tested], seed)
    scores = model(torch.tensor(inputs[is_tested]))
    return {
        "The deferral model": curve(is_right[is_tested], scores.detach().numpy()[:, 0]),
        "A threshold": curve(is_right[is_tested], -inputs[is_tested, 0]),
    }


def _first_readings(bot: Bot, needs: Sequence[Need]) -> tuple[Vectors, Flags]:
    """Return features of each question's readings, and whether the top reading is right."""
    inputs, is_right = [], []
    for need in needs:
        found = bot.suggest(need.question).candidates
        probs = np.array([reading.confidence for reading in found] + [0.0] * _READINGS)[:_READINGS]
        classifier = bot.subscription.bundle.classifiers.get(found[0].relation) if found else None
        logits = np.log(probs + 1e-3) - np.log(1 - probs + 1e-3)
        entities = len({reading.entity for reading in found[:_READINGS]})
        support = np.log1p(classifier.examples if classifier else 0)
        inputs.append([*logits / 3, 1 - probs.sum(), support, entities])
        is_right.append(
            bool(found) and (found[0].entity, found[0].relation) == (need.entity, need.relation)
        )
    return np.array(inputs, np.float32), np.array(is_right)


def _train_deferral(inputs: torch.Tensor, is_right: Flags, seed: int) -> torch.nn.Module:
    generator = torch.manual_seed(seed)
    layers = torch.nn.Linear(inputs.shape[1], 16), torch.nn.Tanh(), torch.nn.Linear(16, 1)
    model = torch.nn.Sequential(*layers)
    loop = TrainingLoop(
        "deferral", dict(model.named_parameters()), 0.01, _STEPS, Checkpointer(), {}
    )
    for _ in loop:
        batch = torch.randint(len(inputs), (_BATCH,))
        loss = deferral_loss(model(inputs[batch])[:, 0], ~torch.tensor(is_right)[batch], generator)
        loss.backward()  # type: ignore[no-untyped-call]
        loop.step()
    return model
