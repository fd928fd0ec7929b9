"""Finding the examples that make a training job raise, so that the job can do without them."""

from bisect import bisect_left
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from pliant.models.errors import PliantError
from pliant.streams.controller.jobs import Job
from pliant.streams.log.interface import LogError
from pliant.streams.processors.failures import FATAL, cause_of

MAX_SET_ASIDE = 8
"""For one job. If it fails without so many examples too, they are unlikely to be the cause."""

_Product = TypeVar("_Product")


class Isolated(NamedTuple, Generic[_Product]):
    product: _Product
    causes: dict[int, str]
    """Why each example was left out, by its `serial`."""


def run_without_failures(job: Job, run: Callable[[Job], _Product]) -> Isolated[_Product]:
    """Run a job, leaving out the examples that hit a bug. Raise if no such example is the cause.

    Each example is found by bisection, which takes about ten runs for a thousand examples.
    """
    causes: dict[int, str] = {}
    while True:
        try:
            return Isolated(run(job), causes)
        except (PliantError, *FATAL):
            raise
        except Exception as error:
            culprit = _first_at_fault(job, run) if len(causes) < MAX_SET_ASIDE else None
            if culprit is None:
                raise
            causes[culprit], job = cause_of(error), job.without({culprit})


def _first_at_fault(job: Job, run: Callable[[Job], object]) -> int | None:
    """Return the oldest example from which on the job fails, or None if it fails with none."""
    serials = sorted(job.serials())

    def fails_with(count: int) -> bool:
        try:
            run(job.without(set(serials[count:])))
        except (LogError, *FATAL):
            raise
        except Exception as error:
            return not isinstance(error, PliantError)  # such as "too few examples"
        return False

    if not serials or fails_with(0):
        return None
    return serials[bisect_left(range(len(serials)), True, lo=1, key=fails_with) - 1]
