"""Measured figures with their targets. A benchmark's last line of output lists them as JSON."""

import json
from collections.abc import Sequence
from typing import NamedTuple


class Target(NamedTuple):
    name: str
    measured: float
    target: str
    met: bool


def at_least(name: str, measured: float, bound: float) -> Target:
    return Target(name, round(measured, 3), f">= {bound}", round(measured, 9) >= bound)


def at_most(name: str, measured: float, bound: float) -> Target:
    return Target(name, round(measured, 3), f"<= {bound}", round(measured, 9) <= bound)


def above(name: str, measured: float, bound: float) -> Target:
    return Target(name, round(measured, 3), f"> {round(bound, 3)}", measured > bound)


def under(name: str, measured: float, bound: float) -> Target:
    return Target(name, round(measured, 3), f"< {round(bound, 3)}", measured < bound)


def report(targets: Sequence[Target]) -> None:
    print()
    for name, measured, target, met in targets:
        print(f"{'met   ' if met else 'MISSED'}  {name:<72} {measured:>10}  {target}")
    print(json.dumps({"targets": [target._asdict() for target in targets]}))
