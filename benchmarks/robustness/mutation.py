"""Random changes to JSON data, such as a faulty producer might make."""

from random import Random
from typing import Any

from benchmarks.robustness.hostile_text import hostile_text

_VALUES: tuple[Any, ...] = (
    *(
        None,
        True,
        False,
        "",
        " ",
        0,
        -1,
        1,
        99,
        2**31,
        2**63 - 1,
        -(2**63),
        2**64,
        0.5,
        -0.0,
        1e308,
    ),
    *("0001-01-01", "9999-12-31T23:59:59Z", "9999-12-31T23:59:59-23:59", "x" * 2000, "a\x1fb"),
    *([], {}, [[]], [None], [""], [[1], []], {"": {}}, "{}", '{"query":{}}', "parser", "relation:"),
)


def mutated(rng: Random, data: Any) -> Any:
    """Return a copy of the data with one part replaced, dropped, repeated or nested."""
    if isinstance(data, dict) and data and rng.random() < 0.93:
        key = rng.choice(list(data))
        if rng.random() < 0.15:
            return {name: part for name, part in data.items() if name != key}
        return data | {key: mutated(rng, data[key])}
    if isinstance(data, list) and data and rng.random() < 0.8:
        place = rng.randrange(len(data))
        parts = rng.choice(([], [data[place]] * 3, [mutated(rng, data[place])]))
        return [*data[:place], *parts, *data[place + 1 :]]
    if isinstance(data, str) and rng.random() < 0.6:
        return hostile_text(rng)
    return rng.choice((*_VALUES, [data]))
