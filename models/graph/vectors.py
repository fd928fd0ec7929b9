"""Operations on arrays of numbers that NumPy lacks, or does slowly."""

import numpy as np

from pliant.models.graph.snapshot.layout import Array

_SHIFT = 32


def spans(firsts: Array, lasts: Array) -> Array:
    """Return the numbers of several ranges, one range after another.

    >>> spans(np.array([2, 7]), np.array([4, 8])).tolist()
    [2, 3, 7]
    """
    lengths = lasts.astype(np.int64) - firsts
    shifts = np.repeat(firsts - (np.cumsum(lengths) - lengths), lengths)
    numbers: Array = shifts + np.arange(len(shifts))
    return numbers


def stable_order(numbers: Array) -> Array:
    """Return the stable `argsort` of 32-bit numbers. Sorting them with their places is quicker.

    >>> stable_order(np.array([3, 1, 3, 0])).tolist()
    [3, 1, 0, 2]
    """
    keys = numbers.astype(np.int64)
    keys <<= _SHIFT
    keys |= np.arange(len(keys), dtype=np.int32)
    keys.sort()
    return keys.astype(np.int32)


def factorize(keys: Array) -> tuple[Array, Array]:
    """Return the different keys, sorted, and each key's index among them.

    >>> [part.tolist() for part in factorize(np.array([7, -1, 7, 3]))]
    [[-1, 3, 7], [2, 0, 2, 1]]
    """
    least, most = (int(keys.min()), int(keys.max())) if len(keys) else (0, 0)
    if most - least > 20 * len(keys):
        return np.unique(keys, return_inverse=True)
    shifted, is_used = keys.astype(np.intp) - least, np.zeros(most - least + 1, bool)
    is_used[shifted] = True
    return np.flatnonzero(is_used) + least, (is_used.cumsum() - 1)[shifted]
