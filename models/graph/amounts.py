"""The number that a value stands for, which it may give only roughly.

An estimate ("≈40") or a range ("1–3") is stored as text, so that a reply repeats it as it is.
"""

import re

from pliant.models.graph.deltas import Object

_NUMBER = r"-?[0-9]{1,18}(?:\.[0-9]{1,18})?"
_ESTIMATE = re.compile(f"≈({_NUMBER})")
_RANGE = re.compile(f"({_NUMBER})–({_NUMBER})")


def number_in(object_: Object) -> int | float | None:
    """Return a value's number in its own unit, or the midpoint of a range that has a unit.

    Without a unit, "2010–2015" and "1–3" are as likely a period and a score.

    >>> from pliant import Value
    >>> [number_in(v) for v in (Value(7), Value("≈40"), Value("1–3", "%"), Value("1–3"), "7")]
    [7, 40.0, 2.0, None, None]
    """
    if isinstance(object_, str):
        return None
    if not isinstance(value := object_.value, str):
        return value
    if found := _ESTIMATE.fullmatch(value):
        return float(found[1])
    if object_.unit and (found := _RANGE.fullmatch(value)):
        return (float(found[1]) + float(found[2])) / 2
    return None
