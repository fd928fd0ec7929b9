"""The stored form of tensors."""

import numpy as np

from pliant.models.serialization import dump_tensors, load_tensors


def test_tensors_load_in_one_order_so_that_training_is_repeatable():
    names = [f"layer {number:02}" for number in range(30)]
    stored = dump_tensors({name: np.zeros(1, np.float32) for name in reversed(names)})
    assert list(load_tensors(stored, "a network")[0]) == names
