"""The one place that reads the wall clock."""

import time

from pliant.models.time import Instant


def now() -> Instant:
    return time.time_ns() // 1000
