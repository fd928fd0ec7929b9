"""Measures the canary's error rates, by simulating challengers whose true gain is known."""

import random
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from benchmarks.targets import Target, at_least, at_most
from pliant.streams.events.internal import ControllerSettings
from tests.harness.controller_rig import ControllerRig, thumb

SUCCESS = 0.8
USERS = 50_000

_USER_SPREAD = 0.1  # a user's own success rate is within this of SUCCESS
_HANDED_OFF = 0.25  # of failures
_LATE = 0.25  # of ratings
_BATCH = 50


class Run(NamedTuple):
    stage: str
    dialogues: int
    met_challenger: int


def play(rig: ControllerRig, rng: random.Random, gain: float, count: int) -> int:
    """Simulate dialogues with returning users, and return how many met the challenger."""
    events: list[Struct] = []
    late: list[Struct] = []
    met = 0
    for _ in range(count):
        number = rng.randrange(USERS)
        version = rig.version_for(f"u{number}")
        is_challenger = version == rig.versions[-1].challenger
        rate = SUCCESS + _USER_SPREAD * (2 * number / USERS - 1) + gain * is_challenger
        success, met = rng.random() < rate, met + is_challenger
        is_handed_off = not success and rng.random() < _HANDED_OFF
        turn = rig.final_turn(f"u{number}", "price", is_handed_off, version)
        events.append(turn)
        if turn.turn.action == "answer":
            (late if rng.random() < _LATE else events).append(thumb(turn, success))
    rig.feed_joiner(events)
    rig.feed_joiner(late)
    return met


def start_canary(seed: int, settings: ControllerSettings) -> ControllerRig:
    rig = ControllerRig(["price"], settings)
    rig.feed_joiner([rig.final_turn("first", "price")])
    rig.submit_base(f"base-{seed}")
    rig.score_in_shadow()
    return rig


def simulate(gain: float, seed: int) -> Run:
    rig, rng, met = start_canary(seed, ControllerSettings()), random.Random(f"{gain}{seed}"), 0
    while rig.versions[-1].challenger:
        met += play(rig, rng, gain, _BATCH)
    verdict = next(event for event in rig.versions[1:] if not event.challenger)
    return Run(verdict.stage, rig.dialogues, met)


def measure(pool: Executor, seeds: range) -> list[Target]:
    print("| Challenger | % promoted | % rolled back | Dialogues | With the challenger |")
    promoted = {}
    for gain in (0.0, -0.1, 0.05):
        runs = list(pool.map(partial(simulate, gain), seeds, chunksize=10))
        promoted[gain] = 100 * sum(run.stage == "live" for run in runs) / len(runs)
        cells = _spread([r.dialogues for r in runs]), _spread([r.met_challenger for r in runs])
        shares = f"{promoted[gain]:.1f} | {100 - promoted[gain]:.1f}"
        print(f"| {100 * gain:+.0f} points | {shares} | {' | '.join(cells)} |", flush=True)
    return [
        at_most(f"an identical challenger, % of {len(seeds)} promoted", promoted[0.0], 5),
        at_least("10 points worse, % rolled back", 100 - promoted[-0.1], 99),
        at_least("5 points better, % promoted", promoted[0.05], 80),
    ]


def _spread(counts: list[int]) -> str:
    median, high = np.percentile(counts, [50, 95])
    return f"{median:,.0f} ({high:,.0f})"
