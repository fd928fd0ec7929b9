"""Relations arrive in a running system: how soon are questions about them answered?

The system learns only from what its Bot records. Each stage is measured on questions that it never
sees otherwise. The last line printed is the result as JSON.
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

RATES_ANSWER = 0.5
RATES_WRONGLY = 0.1
RESOLVES_HAND_OFF = 0.8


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
    bot: Bot, world: World, questions: Sequence[Asked], chance: random.Random
) -> dict[str, float]:
    outcomes, seconds = [], []
    for need in map(world.need, questions):
        dialogue, started = bot.start(), time.perf_counter()
        outcome = ask(dialogue, need, patience=chance.randint(1, 3))
        seconds.append(time.perf_counter() - started)
        outcomes.append(outcome)
        if outcome.result == "handed_off" and chance.random() < RESOLVES_HAND_OFF:
            dialogue.feedback(source="agent", entity=need.entity, relation=need.relation)
        elif outcome.result in ("right", "wrong") and chance.random() < RATES_ANSWER:
            dialogue.feedback((outcome.result == "right") ^ (chance.random() < RATES_WRONGLY))
    return {
        "right": 100 * statistics.mean(each.result == "right" for each in outcomes),
        "wrong": 100 * statistics.mean(each.result == "wrong" for each in outcomes),
        "right_at_once": 100 * statistics.mean(each.is_right_at_once for each in outcomes),
        "turns": statistics.mean(len(each.replies) for each in outcomes),
        "reply_ms": 1000 * statistics.median(seconds),
    }


def run(
    address: str, config: Path, world: World, rounds: Sequence[int], trains: bool
) -> dict[str, dict[str, float]]:
    def probe(questions: Sequence[Asked]) -> dict[str, float]:
        with Bot(address, config=config, record=False) as bot:
            return play(bot, world, questions, random.Random(0))

    load_history(address, config, world)
    if trains:
        train(address, config)
    results = {"old_before": probe(world.old_probes)}
    publish(address, config, Topic.GRAPH_DELTAS, world.deltas(world.new))
    chance, seen = random.Random(1), 0
    for upto in (0, *rounds):
        traffic = [each for live in world.live.values() for each in live[seen:upto]]
        traffic += world.old_live[seen * len(world.new) : upto * len(world.new)]
        if traffic:
            with Bot(address, config=config) as bot:
                play(bot, world, chance.sample(traffic, len(traffic)), chance)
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
