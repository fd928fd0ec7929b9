"""Relations arrive in a running system: how soon are questions about them answered?

The system learns only from what its Bot records, and each stage is measured on held-out questions.
The simulated user picks options by hidden id, so only `right_at_once` is free of that help. The
last line printed is the result as JSON.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from benchmarks.questions import Asked, Shape, World
from pliant import Bot
from pliant.adapters.demo.simulated_user import as_past_dialogues, ask
from pliant.adapters.log_factory import open_log
from pliant.adapters.settings import load_settings
from pliant.streams.log.producer import check, send
from pliant.streams.log.topics import Topic
from tests.harness.processes import PLIANT, settle

_RATED_SHARE = 0.5  # of answers get a rating
_FLIPPED_SHARE = 0.1  # of ratings are flipped
_RESOLVED_SHARE = 0.8  # of hand-offs get a label from staff


def publish(address: str, config: Path, topic: Topic, events: Sequence[dict[str, Any]]) -> None:
    settings = load_settings(config)
    with closing(open_log(address, settings)) as log:
        send(log, [check(topic, event, settings.zone) for event in events])


def load_history(address: str, config: Path, world: World) -> None:
    publish(address, config, Topic.GRAPH_DELTAS, world.entity_deltas() + world.deltas(world.known))
    turns, feedback = as_past_dialogues(map(world.need, world.history))
    publish(address, config, Topic.DIALOGUE_TURNS, turns)
    publish(address, config, Topic.FEEDBACK, feedback)
    settle(address, config)


def train(address: str, config: Path) -> dict[str, Any]:
    command = [*PLIANT, "train", "--json", "--log", address, "--config", str(config)]
    summary: dict[str, Any] = json.loads(subprocess.check_output(command))
    settle(address, config)
    return summary


def play(
    bot: Bot, world: World, questions: Sequence[Asked], rng: random.Random
) -> dict[str, float]:
    """Ask the questions and send noisy feedback. Return the rates in percent, and the means."""
    outcomes, seconds = [], []
    for need in map(world.need, questions):
        dialogue, started = bot.start(), time.perf_counter()
        outcome = ask(dialogue, need, patience=rng.randint(1, 3))
        seconds.append(time.perf_counter() - started)
        outcomes.append(outcome)
        if outcome.result == "handed_off" and rng.random() < _RESOLVED_SHARE:
            dialogue.feedback(source="agent", entity=need.entity, relation=need.relation)
        elif outcome.result in ("right", "wrong") and rng.random() < _RATED_SHARE:
            dialogue.feedback((outcome.result == "right") ^ (rng.random() < _FLIPPED_SHARE))
    return {
        "right": 100 * statistics.mean(o.result == "right" for o in outcomes),
        "wrong": 100 * statistics.mean(o.result == "wrong" for o in outcomes),
        "right_at_once": 100 * statistics.mean(o.is_right_at_once for o in outcomes),
        "turns": statistics.mean(len(o.replies) for o in outcomes),
        "reply_ms": 1000 * statistics.median(seconds),
    }


def run(
    address: str, config: Path, world: World, rounds: Sequence[int], trains_base: bool
) -> dict[str, dict[str, float]]:
    """Measure each stage. `rounds` are the cumulative numbers of dialogues per new relation."""

    def probe(questions: Sequence[Asked]) -> dict[str, float]:
        with Bot(address, config=config, record=False) as bot:
            return play(bot, world, questions, random.Random(0))

    load_history(address, config, world)
    if trains_base:
        train(address, config)
    results = {"old_before": probe(world.old_probes)}
    publish(address, config, Topic.GRAPH_DELTAS, world.deltas(world.new))
    rng, seen = random.Random(1), 0
    for upto in (0, *rounds):
        traffic = [asked for live in world.live.values() for asked in live[seen:upto]]
        traffic += world.old_live[seen * len(world.new) : upto * len(world.new)]
        if traffic:
            with Bot(address, config=config) as bot:
                play(bot, world, rng.sample(traffic, len(traffic)), rng)
        settle(address, config)
        results[f"new_{upto}"], seen = probe(world.new_probes), upto
    return results | {"old_after": probe(world.old_probes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    for name in ("known", "new", "history", "probes"):
        parser.add_argument(f"--{name}", type=int, default=getattr(Shape, name))
    parser.add_argument("--rounds", type=int, nargs="+", default=[8, 32])
    parser.add_argument("--opaque", action="store_true")
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--log")
    parser.add_argument("--config", type=Path, required=True)
    args = parser.parse_args()
    shape = Shape(
        args.known, args.new, args.history, max(args.rounds), args.probes, opaque=args.opaque
    )
    world = World(args.questions, args.seed, shape)
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(run(args.log or folder, args.config, world, args.rounds, args.train)))


if __name__ == "__main__":
    main()
