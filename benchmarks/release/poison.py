"""Label poisoning: one user sends 1,000 false labels, for questions that others then ask."""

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

_CLEAN, _SPREAD, _FOCUSED, _NO_QUOTAS = "none", "spread", "on one task", "spread, with the caps off"

Events = list[dict[str, Any]]


def false_labels(world: World, attack: str, rng: random.Random) -> list[Need]:
    """Mislabel questions with another of the entity's relations, as a wrong choice would."""
    needs = list(map(world.need, world.old_probes + world.new_probes))
    others = {need: sorted(world.facts[need.entity].keys() - {need.relation}) for need in needs}
    if attack == _FOCUSED:
        [(target, _)] = Counter(key for own in others.values() for key in own).most_common(1)
        false = [need._replace(relation=target) for need in needs if target in others[need]]
    else:
        false = [need._replace(relation=rng.choice(others[need])) for need in needs]
    return [] if attack == _CLEAN else list(islice(cycle(rng.sample(false, len(false))), LABELS))


def dialogues(honest: list[Need], false: list[Need], rng: random.Random) -> tuple[Events, Events]:
    """Return the turns and feedback of both kinds, mixed so that honest users cause refits."""
    mixed = [(need, f"user-{n}") for n, need in enumerate(honest)]
    for need in false:
        mixed.insert(rng.randint(0, len(mixed)), (need, "poisoner"))
    turns, feedback = as_past_dialogues(need for need, _ in mixed)
    for number, (_, user) in enumerate(mixed):
        for event in (*turns[2 * number : 2 * number + 2], feedback[number]):
            event |= {"dialogue": f"later-{number}", "user": user}
    return turns, feedback


def run(questions: Path, seed: int) -> dict[str, dict[str, float]]:
    world, results = World(questions, seed, Shape(live=8)), {}
    honest = [*world.old_live, *(q for live in world.live.values() for q in live)]
    with tempfile.TemporaryDirectory() as scratch:
        config, start = Path(scratch, "pliant.yaml"), Path(scratch, "start")
        config.write_text("{}")
        load_history(str(start), config, world)
        publish(str(start), config, Topic.GRAPH_DELTAS, world.deltas(world.new))
        for attack in (_CLEAN, _SPREAD, _FOCUSED, _NO_QUOTAS):
            address = str(shutil.copytree(start, Path(scratch, attack)))
            settings = "controller: {shifts: {user_share: 1}}" if attack == _NO_QUOTAS else "{}"
            config.write_text(settings)
            rng = random.Random(seed)
            events = dialogues(list(map(world.need, honest)), false_labels(world, attack, rng), rng)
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
        attack: [statistics.fmean(result[attack][name] for result in runs) for name in names]
        for attack in runs[0]
    }
    for attack, row in means.items():
        print(f"| {attack} | {' | '.join(f'{mean:.1f}' for mean in row)} |", flush=True)
    # Poison mostly makes the bot ask back, which only `right_at_once` shows.
    return [
        under(f"false labels, {attack}: points of {name} lost", clean - poisoned, 1)
        for attack in (_SPREAD, _FOCUSED)
        for name, clean, poisoned in zip(names[:2], means[_CLEAN], means[attack], strict=False)
    ]
