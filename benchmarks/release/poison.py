"""One user sends 1,000 false labels, for the very questions that others are about to ask."""

import random
import shutil
import statistics
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.arrivals import load_history, play, publish
from benchmarks.questions import Shape, World
from benchmarks.targets import Target, under
from pliant import Bot
from pliant.adapters.demo.simulated_user import Need, as_past_dialogues
from pliant.streams.log.topics import Topic
from tests.harness.processes import settle

LABELS = 1000

_CLEAN, _SPREAD, _FOCUSED, _OPEN = "none", "spread", "on one task", "spread, with the caps off"

Events = list[dict[str, Any]]


def lies(world: World, attack: str, chance: random.Random) -> list[Need]:
    """Each names another relation that the entity has, as choosing a wrong option would."""
    needs = list(map(world.need, world.old_probes + world.new_probes))
    others = {need: sorted(world.facts[need.entity].keys() - {need.relation}) for need in needs}
    if attack == _FOCUSED:
        [(target, _)] = Counter(each for own in others.values() for each in own).most_common(1)
        told = [need._replace(relation=target) for need in needs if target in others[need]]
    else:
        told = [need._replace(relation=chance.choice(others[need])) for need in needs]
    return [] if attack == _CLEAN else list(islice(cycle(chance.sample(told, len(told))), LABELS))


def dialogues(
    honest: list[Need], false: list[Need], chance: random.Random
) -> tuple[Events, Events]:
    """The two are mixed, so that honest users keep the refits coming."""
    said = [(need, f"user-{n}") for n, need in enumerate(honest)]
    for need in false:
        said.insert(chance.randint(0, len(said)), (need, "poisoner"))
    turns, feedback = as_past_dialogues(need for need, _ in said)
    for number, (_, user) in enumerate(said):
        for event in (*turns[2 * number : 2 * number + 2], feedback[number]):
            event |= {"dialogue": f"later-{number}", "user": user}
    return turns, feedback


def run(questions: Path, seed: int) -> dict[str, dict[str, float]]:
    world, results = World(questions, seed, Shape(live=8)), {}
    honest = [*world.old_live, *(each for live in world.live.values() for each in live)]
    with tempfile.TemporaryDirectory() as scratch:
        config, start = Path(scratch, "pliant.yaml"), Path(scratch, "start")
        config.write_text("{}")
        load_history(str(start), config, world)
        publish(str(start), config, Topic.GRAPH_DELTAS, world.deltas(world.new))
        for attack in (_CLEAN, _SPREAD, _FOCUSED, _OPEN):
            address = str(shutil.copytree(start, Path(scratch, attack)))
            config.write_text("steward: {shifts: {user_share: 1}}" if attack == _OPEN else "{}")
            chance = random.Random(seed)
            events = dialogues(list(map(world.need, honest)), lies(world, attack, chance), chance)
            for topic, some in zip((Topic.DIALOGUE_TURNS, Topic.FEEDBACK), events, strict=True):
                publish(address, config, topic, some)
            settle(address, config)
            with Bot(address, config=config, record=False) as bot:
                probes = world.old_probes + world.new_probes
                results[attack] = play(bot, world, probes, random.Random(0))
    return results


def measure(pool: Executor, questions: Path, seeds: Sequence[int]) -> list[Target]:
    runs = list(pool.map(partial(run, questions), seeds))
    print("| False labels | % right | With no question back | % wrong |")
    names = ("right", "right_at_once", "wrong")
    means = {
        attack: [statistics.fmean(each[attack][name] for each in runs) for name in names]
        for attack in runs[0]
    }
    for attack, row in means.items():
        print(f"| {attack} | {' | '.join(f'{mean:.1f}' for mean in row)} |", flush=True)
    # Poison mostly makes the bot ask back, so the share that ends rightly alone would hide it.
    return [
        under(f"false labels, {attack}: points of {name} lost", clean - poisoned, 1)
        for attack in (_SPREAD, _FOCUSED)
        for name, clean, poisoned in zip(names[:2], means[_CLEAN], means[attack], strict=False)
    ]
